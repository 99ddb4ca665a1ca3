package dev.outrigger.simulator.time;

/** Something that happened in the simulated world. It is recorded just before it takes effect. */
@FunctionalInterface
public interface Event {
    /** One line for a trace. */
    String describe();
}
