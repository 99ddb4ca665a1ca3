package dev.outrigger.simulator.faults;

/** The process is gone. Whatever the scan still tries on its way out must be answered with this again. */
public final class Killed extends Error {
    private static final long serialVersionUID = 1L;

    public Killed() {
        super("killed", null, false, false);
    }
}
