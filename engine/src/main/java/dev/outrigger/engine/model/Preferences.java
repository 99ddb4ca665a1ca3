package dev.outrigger.engine.model;

import java.util.List;

/**
 * What a pod would like of its node, and does not insist on.
 *
 * @param spread its constraints with {@code whenUnsatisfiable: ScheduleAnyway}
 */
public record Preferences(List<Weighted> nodeAffinity, List<SpreadConstraint> spread) {
    public static final Preferences NONE = new Preferences(List.of(), List.of());

    /** A term of preferred node affinity. */
    public record Weighted(int weight, NodeSelector term) {}
}
