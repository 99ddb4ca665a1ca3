package dev.outrigger.cli;

import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.model.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.TypeConversionException;

/** Parses the values of flags. */
final class Values {
    private static final Duration MIN_DEADLINE = Duration.ofSeconds(1);

    /** Other scans ignore a lease that expires much later than this, as they assume clock skew. */
    private static final Duration MAX_DEADLINE = Duration.ofHours(1);

    private Values() {}

    static Instant time(String text) {
        String wrong = "'" + text + "' is not an RFC 3339 time, such as 2026-06-01T12:00:00Z";
        // Unlike RFC 3339, Java accepts signed years and rejects a space in place of the T.
        if (text.startsWith("+") || text.startsWith("-")) {
            throw new TypeConversionException(wrong);
        }
        try {
            return OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException malformed) {
            throw new TypeConversionException(wrong);
        }
    }

    /** A time that may be relative to now. */
    @FunctionalInterface
    interface Moment {
        Instant at(Instant now);
    }

    static Moment moment(String text) {
        try {
            if (text.matches("[0-9]{1,5}d")) {
                return ago(Duration.ofDays(Long.parseLong(text.replace("d", ""))));
            }
            if (!text.contains("-")) {
                return ago(Durations.parse(text));
            }
            Instant time = text.matches("[0-9-]+")
                    ? LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC)
                    : time(text);
            return now -> time;
        } catch (BadInputException | DateTimeParseException | TypeConversionException malformed) {
            throw new TypeConversionException(
                    "'" + text
                            + "' is not a time such as 2026-06-01T12:00:00Z, a date such as 2026-06-01, or a time ago such as 12h or 7d");
        }
    }

    private static Moment ago(Duration length) {
        return now -> now.minus(length);
    }

    static Duration deadline(String text) {
        Duration length;
        try {
            length = Durations.parse(text);
        } catch (BadInputException malformed) {
            throw new TypeConversionException(malformed.getMessage());
        }
        if (length.compareTo(MIN_DEADLINE) < 0 || length.compareTo(MAX_DEADLINE) > 0) {
            throw new TypeConversionException("'" + text + "' is not between 1s and 1h");
        }
        return length;
    }
}
