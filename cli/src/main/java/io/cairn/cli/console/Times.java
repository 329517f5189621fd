package io.cairn.cli.console;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Instants and short spans of time, as users type and read them. */
public final class Times {
    private static final DateTimeFormatter LOCAL =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private Times() {}

    /** Reads {@code 10m}, {@code 2027-01-31}, {@code 2027-01-31 09:30} or {@code 2027-01-31T09:30:00Z}. */
    public static Instant parseSince(String text, Instant now, ZoneId zone) {
        String time = text.strip().toUpperCase(Locale.ROOT).replace(' ', 'T');
        try {
            if (!time.matches("[0-9]{4}-.*")) {
                return now.minus(Units.parseDuration(text));
            } else if (!time.contains("T")) {
                return LocalDate.parse(time).atStartOfDay(zone).toInstant();
            }
            return time.matches(".*T.*[-+Z].*")
                    ? OffsetDateTime.parse(time).toInstant()
                    : LocalDateTime.parse(time).atZone(zone).toInstant();
        } catch (DateTimeParseException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not an age such as 10m or 3d, or a time such as '2027-01-31 09:30'", e);
        }
    }

    public static Instant ofMicros(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    public static String local(Instant time) {
        return LOCAL.format(time);
    }

    public static String millis(long micros) {
        return String.format(Locale.ROOT, "%.3f", (double) micros / 1000);
    }
}
