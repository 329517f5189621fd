package io.cairn.cli.files;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A change of permissions as chmod takes it: octal, or symbolic as in {@code u+x,go=rX}. */
final class ModeChange {
    /** Cairn has no umask. Where POSIX consults it, the usual one stands in. */
    private static final int UMASK = 022;

    private static final int ALL_BITS = 07777;
    private static final Pattern CLAUSE = Pattern.compile("([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)");
    private static final Pattern ACTION = Pattern.compile("([-+=])([^-+=]*)");

    @FunctionalInterface
    private interface Edit {
        int apply(int mode, boolean directory);
    }

    private final List<Edit> edits;

    private ModeChange(List<Edit> edits) {
        this.edits = edits;
    }

    static ModeChange parse(String text) {
        if (text.matches("0*[0-7]{1,4}")) {
            return new ModeChange(List.of((_, _) -> Integer.parseInt(text, 8)));
        }
        List<Edit> edits = new ArrayList<>();
        for (String part : text.split(",", -1)) {
            Matcher clause = CLAUSE.matcher(part);
            if (!clause.matches()) {
                throw new IllegalArgumentException("'" + text + "' is not a mode such as 644 or u+x,go-w");
            }
            ACTION.matcher(clause.group(2))
                    .results()
                    .forEach(action -> edits.add(edit(clause.group(1), action.group(1), action.group(2))));
        }
        return new ModeChange(edits);
    }

    int apply(int mode, boolean directory) {
        int changed = mode;
        for (Edit edit : edits) {
            changed = edit.apply(changed, directory);
        }
        return changed;
    }

    private static Edit edit(String who, String operator, String letters) {
        int scope = who.isEmpty()
                ? ALL_BITS
                : who.chars().map(ModeChange::bitsOwnedBy).reduce(0, (a, b) -> a | b);
        int allowed = who.isEmpty() ? ALL_BITS & ~UMASK : scope;
        return (mode, directory) -> {
            int bits = allowed
                    & letters.chars()
                            .map(letter -> bitsFor(letter, mode, directory))
                            .reduce(0, (a, b) -> a | b);
            return switch (operator) {
                case "+" -> mode | bits;
                case "-" -> mode & ~bits;
                default -> (mode & ~scope) | bits;
            };
        };
    }

    private static int bitsOwnedBy(int who) {
        return switch (who) {
            case 'u' -> 04700;
            case 'g' -> 02070;
            case 'o' -> 01007;
            default -> ALL_BITS;
        };
    }

    private static int bitsFor(int letter, int mode, boolean directory) {
        return switch (letter) {
            case 'r' -> 0444;
            case 'w' -> 0222;
            case 'x' -> 0111;
            case 'X' -> directory || (mode & 0111) != 0 ? 0111 : 0;
            case 's' -> 06000;
            case 't' -> 01000;
            case 'u' -> ((mode >> 6) & 7) * 0111;
            case 'g' -> ((mode >> 3) & 7) * 0111;
            default -> (mode & 7) * 0111;
        };
    }
}
