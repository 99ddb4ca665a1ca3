package dev.outrigger.engine.state;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How the look-ups of a group's price stand.
 *
 * @param templateVersion the group's at the last attempt; another one calls for a new attempt at once
 * @param known from the last attempt that succeeded
 * @param failure why the last attempt failed, if it did
 */
public record PriceLookUp(
        String templateVersion,
        Instant nextAttempt,
        @Nullable Known known,
        @Nullable String failure) {
    public record Known(double hourly, String basis, Instant at) {}

    public PriceLookUp {
        failure = failure == null ? null : Action.shorten(failure);
    }
}
