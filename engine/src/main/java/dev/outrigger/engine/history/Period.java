package dev.outrigger.engine.history;

import java.time.Duration;
import java.time.Instant;

/** From {@code since} until just before {@code until}. */
public record Period(Instant since, Instant until) {

    public boolean contains(Instant time) {
        return !time.isBefore(since) && time.isBefore(until);
    }

    public Duration length() {
        return Duration.between(since, until);
    }

    public double hours() {
        return length().toMillis() / 3_600_000.0;
    }

    /** The nearest time that lies in the period or at its end. */
    public Instant clamp(Instant time) {
        return time.isBefore(since) ? since : time.isAfter(until) ? until : time;
    }
}
