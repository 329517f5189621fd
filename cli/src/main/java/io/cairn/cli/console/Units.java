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
import org.jspecify.annotations.Nullable;

/** Sizes, speeds and durations, as users type and read them. Sizes are in binary units. */
public final class Units {
    private static final String PREFIXES = "KMGTPE";
    private static final String NUMBER = "([0-9]{1,19}(?:\\.[0-9]{1,19})?) ?";
    private static final String SIZE_UNIT = "(?:([KMGTPE])(?:I?B)?|B)?";

    private Units() {}

    /** Reads {@code 4096}, {@code 64M}, {@code 64MiB} or {@code 1.5g}. */
    public static long parseSize(String text) {
        return inBytes(match(text, SIZE_UNIT, "a size such as 4096, 64M or 1.5GiB"));
    }

    /** Reads {@code 500ms}, {@code 30s}, {@code 1h30m} or {@code 7 days}. A bare number is seconds. */
    public static Duration parseDuration(String text) {
        String terms = text.strip().toUpperCase(Locale.ROOT);
        Matcher term = Pattern.compile(NUMBER + "([A-Z]+) ?").matcher(terms.matches(NUMBER) ? terms + "S" : terms);
        Duration sum = Duration.ZERO;
        do {
            ChronoUnit unit = term.lookingAt() ? timeUnit(term.group(2)) : null;
            if (unit == null) {
                throw new IllegalArgumentException("'" + text + "' is not a duration such as 30s, 10m or 3d");
            }
            sum = sum.plusNanos(scale(term, unit.getDuration().toNanos()));
            term.region(term.end(), term.regionEnd());
        } while (term.regionStart() < term.regionEnd());
        return sum;
    }

    /** Gives bytes a second. Links are sold in decimal bits, so it reads {@code 1Gbit} and {@code 100Mb/s} as that. */
    public static long parseSpeed(String text) {
        String amount = text.strip().replaceFirst("(?i)/s$", "");
        String expected = "a speed such as 100M, in bytes a second, or 1Gbit";
        if (!amount.matches(".*([KMGT]b|(?i:bit|bits|bps))") || amount.endsWith("Bps")) {
            return inBytes(match(amount.replaceFirst("Bps$", "B"), SIZE_UNIT, expected));
        }
        Matcher bits = match(amount, "([KMGT])?(?:B|BITS?|BPS)", expected);
        return Math.ceilDiv(scale(bits, Math.powExact(1000L, power(bits))), Byte.SIZE);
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

    private static @Nullable ChronoUnit timeUnit(String name) {
        return switch (name) {
            case "MS" -> ChronoUnit.MILLIS;
            case "S", "SEC", "SECOND", "SECONDS" -> ChronoUnit.SECONDS;
            case "M", "MIN", "MINUTE", "MINUTES" -> ChronoUnit.MINUTES;
            case "H", "HOUR", "HOURS" -> ChronoUnit.HOURS;
            case "D", "DAY", "DAYS" -> ChronoUnit.DAYS;
            case "W", "WEEK", "WEEKS" -> ChronoUnit.WEEKS;
            default -> null;
        };
    }

    private static long inBytes(Matcher size) {
        return scale(size, 1L << (10 * power(size)));
    }

    /** 0 without a prefix, 1 for K, 2 for M and so on. */
    private static int power(Matcher quantity) {
        return quantity.group(2) == null ? 0 : PREFIXES.indexOf(quantity.group(2)) + 1;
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
