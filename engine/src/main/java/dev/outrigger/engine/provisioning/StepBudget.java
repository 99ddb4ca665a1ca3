package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.scheduling.Placement;

/** Bounds the work of planning new nodes. A step is one check of a pod against a node, so the same input always gets the same plan. */
final class StepBudget {
    /** Under a second on one cold core. */
    private static final long STEPS_FOR_ALTERNATIVES = 10_000_000;

    private static final long MOST_STEPS = 60_000_000;

    /** The most backtracking searches, over all pools and rounds. */
    private static final int MOST_SEARCHES = 24;

    record Checkpoint(long steps, int searches) {
        static final Checkpoint START = new Checkpoint(0, 0);
    }

    private final Placement placement;
    private final long checksBefore;
    private long otherSteps;
    private int searches;

    StepBudget(Placement placement) {
        this.placement = placement;
        checksBefore = placement.checks();
    }

    /** Counts steps that were taken outside the placement. */
    void spend(long steps) {
        otherSteps += steps;
    }

    /** Whether there is time to compare alternatives, and not only to find one plan. */
    boolean allowsAlternatives() {
        return allowsAlternativesSince(Checkpoint.START);
    }

    /** The same for a later stage of planning, which began at this checkpoint. */
    boolean allowsAlternativesSince(Checkpoint start) {
        return spent() - start.steps() < STEPS_FOR_ALTERNATIVES;
    }

    /** Whether planning must stop, and leave the remaining pods to the next scan. */
    boolean isSpent() {
        return spent() >= MOST_STEPS;
    }

    /** Counts one backtracking search, and returns whether it may run. */
    boolean startSearch() {
        return searches++ < MOST_SEARCHES;
    }

    /** Whether an estimate may search too. Half of the searches are kept for the packings that are carried out. */
    boolean allowsCarefulEstimates() {
        return searches < MOST_SEARCHES / 2 && allowsAlternatives();
    }

    Checkpoint checkpoint() {
        return new Checkpoint(spent(), searches);
    }

    /** Goes back to a checkpoint. A plan that is run again from the same one gives the same result. */
    void restartAt(Checkpoint checkpoint) {
        otherSteps += checkpoint.steps() - spent();
        searches = checkpoint.searches();
    }

    private long spent() {
        return placement.checks() - checksBefore + otherSteps;
    }
}
