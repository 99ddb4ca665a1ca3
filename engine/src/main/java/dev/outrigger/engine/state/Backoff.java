package dev.outrigger.engine.state;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A wait after failures in a row, with the message of the last. */
public record Backoff(int failures, Instant lastFailure, Instant until, String message) {
    /** One more failure: the wait starts at {@code first} and doubles up to {@code longest}. */
    public static Backoff after(
            @Nullable Backoff earlier, Instant now, Duration first, Duration longest, String message) {
        int failures = earlier == null ? 1 : earlier.failures + 1;
        Duration doubled = first.multipliedBy(1L << Math.min(failures - 1, 16));
        return new Backoff(
                failures, now, now.plus(doubled.compareTo(longest) < 0 ? doubled : longest), Action.shorten(message));
    }

    public boolean isRunningAt(Instant now) {
        return now.isBefore(until);
    }
}
