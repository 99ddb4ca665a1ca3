package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.scheduling.Placement;

/** Bounds the work of planning new nodes. A step is one check of a pod against a node, so the same input always gets the same plan. */
final class StepBudget {
    /** Under a second on one cold core. */
    private static final long FOR_BETTER_PLANS = 10_000_000;

    private static final long IN_ALL = 60_000_000;

    private final Placement placement;
    private final long checksBefore;
    private long otherSteps;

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
        return allowsAlternativesSince(0);
    }

    /** The same for a later stage of planning, which began when {@code start} steps were spent. */
    boolean allowsAlternativesSince(long start) {
        return spent() - start < FOR_BETTER_PLANS;
    }

    /** Whether planning must stop, and leave the remaining pods to the next scan. */
    boolean isSpent() {
        return spent() >= IN_ALL;
    }

    /** Sets the steps that count as spent. A plan that is run again from the same figure gives the same result. */
    void restartAt(long spent) {
        otherSteps += spent - spent();
    }

    long spent() {
        return placement.checks() - checksBefore + otherSteps;
    }
}
