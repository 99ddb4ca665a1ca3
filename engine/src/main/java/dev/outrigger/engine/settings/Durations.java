package dev.outrigger.engine.settings;

import dev.outrigger.engine.BadInputException;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Locale;

/** Durations as Go spells them: {@code 10s}, {@code 15m0s}, {@code 1h30m}. */
public final class Durations {
    private Durations() {}

    public static Duration parse(String text) {
        try {
            return Duration.parse("PT" + text);
        } catch (DateTimeException malformed) {
            throw new BadInputException("'" + text + "' is not a duration (such as 10s or 1h30m)", malformed);
        }
    }

    /** To the second. */
    public static String format(Duration duration) {
        return Duration.ofSeconds(duration.toSeconds()).toString().substring(2).toLowerCase(Locale.ROOT);
    }
}
