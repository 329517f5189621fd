package io.cairn.cli.console;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and durations, as users type and read them. Sizes are in binary units. */
public final class Units {
    private static final String PREFIXES = "KMGTPE";
    private static final String NUMBER = "([0-9]{1,19}(?:\\.[0-9]{1,19})?) ?";

    private Units() {}

    /** Reads {@code 4096}, {@code 64M}, {@code 64MiB} or {@code 1.5g}. */
    public static long parseSize(String text) {
        Matcher size = match(text, "(?:([KMGTPE])(?:I?B)?|B)?", "a size such as 4096, 64M or 1.5GiB");
        return scale(size, size.group(2) == null ? 1 : 1L << (10 * (PREFIXES.indexOf(size.group(2)) + 1)));
    }

    /** Reads {@code 500ms}, {@code 30s}, {@code 10m}, {@code 2h} or {@code 3d}. A bare number is seconds. */
    public static Duration parseDuration(String text) {
        Matcher duration = match(text, "(MS|S|M|H|D|)", "a duration such as 30s, 10m or 3d");
        Duration unit = switch (duration.group(2)) {
            case "MS" -> Duration.ofMillis(1);
            case "M" -> Duration.ofMinutes(1);
            case "H" -> Duration.ofHours(1);
            case "D" -> Duration.ofDays(1);
            default -> Duration.ofSeconds(1);
        };
        return Duration.ofNanos(scale(duration, unit.toNanos()));
    }

    /** As {@code ls -h} does: {@code 512}, {@code 1.5K}, {@code 64M}, rounded up. */
    public static String shortSize(long bytes) {
        if (bytes < 1024) {
            return Long.toString(bytes);
        }
        double value = bytes / 1024.0;
        int prefix = 0;
        for (; Math.ceil(value) >= 1024; value /= 1024) {
            prefix++;
        }
        long tenths = (long) Math.ceil(value * 10);
        String number = tenths < 100 ? tenths / 10 + "." + tenths % 10 : Long.toString((long) Math.ceil(value));
        return number + PREFIXES.charAt(prefix);
    }

    /** For prose: {@code 512 B}, {@code 1.5 KiB}. */
    public static String size(long bytes) {
        return bytes < 1024 ? bytes + " B" : shortSize(bytes).replaceFirst("[A-Z]", " $0iB");
    }

    /** Exactly, in the largest unit that divides it: {@code 3d}, {@code 90m}. */
    public static String duration(Duration time) {
        long seconds = time.toSeconds();
        return inLargestUnit(seconds, unit -> seconds >= unit && seconds % unit == 0);
    }

    /** Rounded down, to a unit of which it has at least two: {@code 2d}, {@code 47h}. */
    public static String roughDuration(Duration time) {
        long seconds = time.toSeconds();
        return inLargestUnit(seconds, unit -> seconds >= 2 * unit);
    }

    public static long kibibytes(long bytes) {
        return Math.ceilDiv(bytes, 1024);
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private static String inLargestUnit(long seconds, LongPredicate suits) {
        for (ChronoUnit unit : List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)) {
            long length = unit.getDuration().toSeconds();
            if (suits.test(length)) {
                return seconds / length + unit.name().substring(0, 1).toLowerCase(Locale.ROOT);
            }
        }
        return seconds + "s";
    }

    private static Matcher match(String text, String unit, String expected) {
        Matcher matcher = Pattern.compile(NUMBER + unit).matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!matcher.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not " + expected);
        }
        return matcher;
    }

    private static long scale(Matcher quantity, long unit) {
        try {
            return new BigDecimal(quantity.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .setScale(0, RoundingMode.CEILING)
                    .longValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("'" + quantity.group() + "' is too large", e);
        }
    }
}
