package dev.outrigger.engine.state;

import java.time.Duration;
import java.time.Instant;

/** How long a cloud may take to show a change whose outcome is unknown. No call is retried before then. */
public final class ConsistencyDelay {
    public static final Duration LENGTH = Duration.ofMinutes(2);

    /** A call takes effect within this time of timing out, clock skew included, or never. */
    public static final Duration LATEST_EFFECT = Duration.ofSeconds(40);

    private ConsistencyDelay() {}

    /**
     * Whether the delay is still running. Timestamps more than {@link #LENGTH} ahead are clock skew, and count as
     * expired.
     */
    public static boolean isRunning(Instant calledAt, Instant now) {
        return isWithin(LENGTH, calledAt, now);
    }

    /** Whether a call that timed out then can still take effect. */
    public static boolean mayStillLand(Instant timedOutAt, Instant now) {
        return isWithin(LATEST_EFFECT, timedOutAt, now);
    }

    private static boolean isWithin(Duration span, Instant time, Instant now) {
        return Duration.between(time, now).abs().compareTo(span) < 0;
    }
}
