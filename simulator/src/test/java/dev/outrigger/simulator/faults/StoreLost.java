package dev.outrigger.simulator.faults;

import dev.outrigger.simulator.time.Event;

/** Someone deletes the state document. */
public record StoreLost() implements Event {
    @Override
    public String describe() {
        return "the state document is lost";
    }
}
