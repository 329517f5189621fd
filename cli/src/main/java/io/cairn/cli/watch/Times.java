package io.cairn.cli.watch;

import io.cairn.cli.console.Units;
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
final class Times {
    private static final DateTimeFormatter LOCAL =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private Times() {}

    /** Reads {@code 10m}, {@code 2027-01-31}, {@code 2027-01-31 09:30} or {@code 2027-01-31T09:30:00Z}. */
    static Instant parseSince(String text, Instant now, ZoneId zone) {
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

    static Instant ofMicros(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    static String local(long micros) {
        return LOCAL.format(ofMicros(micros));
    }

    static String millis(long micros) {
        return String.format(Locale.ROOT, "%.3f", (double) micros / 1000);
    }
}
