package io.cairn.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cairn.cli.console.Console;
import io.cairn.cli.console.Errors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Tells the user why a command has ended, and gives its exit status. */
final class Failures {
    /** Commands that people know from elsewhere, and what does their work here. */
    private static final Map<String, String> EQUIVALENTS = Map.of(
            "start", "'up'",
            "stop", "'down'",
            "unmount", "'umount'",
            "cp", "'put', 'get' or 'snapshot'",
            "rmdir", "'rm -d'",
            "list", "'ls'",
            "quota", "'policy --quota'",
            "join", "'node run --join'");

    private Failures() {}

    static int explain(Exception failure, Console console) {
        switch (failure) {
            case ParameterException mistake -> {
                console.error(describe(mistake));
                console.note(
                        "Run '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help' for usage.");
                return ExitCode.USAGE;
            }
            case Console.OutputFailure output -> {
                if (output.isBrokenPipe()) {
                    return ExitCode.OK;
                }
                console.error("cannot write to standard output: " + output.getMessage());
            }
            case IOException e -> console.error(Errors.describe(e));
            case UncheckedIOException e -> console.error(Errors.describe(requireNonNull(e.getCause())));
            default -> console.error("internal error: " + failure + ". This is a bug in Cairn; please report it.");
        }
        return ExitCode.SOFTWARE;
    }

    static String describe(ParameterException mistake) {
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            return describeUnmatched(unmatched);
        }
        String message = String.valueOf(mistake.getMessage());
        return Character.toLowerCase(message.charAt(0))
                + message.substring(1)
                        .replaceFirst("positional parameter at index \\S+ \\((\\S+)\\)", "$1")
                        .replaceFirst("is not (an int|a long)$", "is not a whole number");
    }

    private static String describeUnmatched(UnmatchedArgumentException mistake) {
        String word = mistake.getUnmatched().getFirst();
        CommandLine command = mistake.getCommandLine();
        if (mistake.isUnknownOption()) {
            List<String> similar =
                    mistake.getSuggestions().stream().distinct().limit(3).toList();
            return "'" + word + "' is not an option."
                    + (similar.isEmpty() ? "" : " Did you mean '" + String.join("' or '", similar) + "'?");
        }
        if (command.getSubcommands().isEmpty()) {
            return "'" + word + "' is one argument too many.";
        }
        if (command.getParent() != null) {
            return "'%s' is not a command of '%s'. It has %s."
                    .formatted(
                            word,
                            command.getCommandName(),
                            command.getSubcommands().values().stream()
                                    .map(CommandLine::getCommandName)
                                    .distinct()
                                    .collect(joining(", ")));
        }
        return Optional.ofNullable(EQUIVALENTS.get(word))
                .or(() -> mistake.getSuggestions().stream()
                        .filter(name -> startAlike(name, word))
                        .findFirst()
                        .map(name -> "'" + name + "'"))
                .map(meant -> "'" + word + "' is not a command. Did you mean " + meant + "?")
                .orElse("'" + word + "' is not a command.");
    }

    /** Picocli suggests any name that shares two letters, such as 'bench' for 'touch'. */
    private static boolean startAlike(String name, String word) {
        return name.regionMatches(true, 0, word, 0, 2);
    }
}
