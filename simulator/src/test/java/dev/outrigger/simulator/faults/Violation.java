package dev.outrigger.simulator.faults;

import dev.outrigger.simulator.time.Event;

/** A broken promise. */
public record Violation(Invariant invariant, String detail) implements Event {
    @Override
    public String describe() {
        return invariant + " is broken: " + detail;
    }
}
