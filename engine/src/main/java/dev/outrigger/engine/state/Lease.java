package dev.outrigger.engine.state;

import java.time.Duration;
import java.time.Instant;

/** The right of one invocation to act. */
public record Lease(String owner, Instant until) {
    /** No function runs for an hour, so a lease that ends later than this was written by a wrong clock. */
    private static final Duration LONGEST = Duration.ofMinutes(62);

    public boolean isHeldAt(Instant now) {
        return now.isBefore(until) && until.isBefore(now.plus(LONGEST));
    }
}
