package dev.outrigger.engine.ports;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The real time that an invocation has left. Every outside call takes one, and times out inside it. */
@FunctionalInterface
public interface Deadline {
    /** Zero or negative once it has passed. */
    Duration remaining();

    /** Uses the wall clock, because the monotonic clock stops while a function is frozen. */
    static Deadline after(Duration time) {
        Clock clock = Clock.systemUTC();
        Instant end = clock.instant().plus(time);
        return () -> Duration.between(clock.instant(), end);
    }

    /**
     * The timeout for one call: {@code longest}, or the remaining time if that is less. Never zero, which clients treat
     * as no timeout.
     */
    default Duration timeout(Duration longest) {
        return Duration.ofMillis(Math.max(1, Math.min(remaining().toMillis(), longest.toMillis())));
    }

    /** A deadline that ends {@code margin} before this one. */
    default Deadline less(Duration margin) {
        return () -> remaining().minus(margin);
    }

    /**
     * When a change must have reached the service, because the check behind it is then too old. A provider whose service can refuse a late request
     * makes it do so. No look at the clock can replace that, since a function can be frozen right after it.
     */
    default Optional<Deadline> expiry() {
        return Optional.empty();
    }

    default Deadline withExpiry(Deadline arrival) {
        Deadline overall = this;
        return new Deadline() {
            @Override
            public Duration remaining() {
                return overall.remaining();
            }

            @Override
            public Optional<Deadline> expiry() {
                return Optional.of(arrival);
            }
        };
    }
}
