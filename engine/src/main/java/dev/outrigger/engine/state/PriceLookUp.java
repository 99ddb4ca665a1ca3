package dev.outrigger.engine.state;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of a group's price look-ups.
 *
 * @param templateVersion the group's template version at the last attempt; a new version triggers a new attempt at once
 * @param known from the last attempt that succeeded
 * @param failure why the last attempt failed, if it did
 */
public record PriceLookUp(
        String templateVersion,
        Instant nextAttempt,
        @Nullable Known known,
        @Nullable String failure) {
    /**
     * A price that was looked up.
     *
     * @param hourly what one more instance is expected to cost
     * @param ceiling the most that an instance can cost
     * @param onDemandShare from 0 to 1: the part of {@code hourly} that is paid at on-demand rates
     */
    public record Known(double hourly, double ceiling, double onDemandShare, String basis, Instant at) {}

    public PriceLookUp {
        failure = failure == null ? null : Action.shorten(failure);
    }
}
