package dev.outrigger.engine.history;

/** Names one figure that scans sample. What {@code name} and {@code detail} hold depends on the kind; either may be empty. */
public record Series(Kind kind, String name, String detail) {

    /** The value of a {@link Kind#NODE} that has no price. */
    public static final double NO_PRICE = -1;

    /** The names are part of the stored format. Money is for one hour. */
    public enum Kind {
        /** By group: its instances. */
        INSTANCES,
        /** By group: those of them that have no price. */
        UNPRICED,
        /** By group: what the others cost. It is the sum of all {@link #WORKLOAD} and {@link #IDLE} figures. */
        COST,
        /** By {@link Workload#key}: its pods' share of the cost. */
        WORKLOAD,
        /** By reason code and the workload or PodDisruptionBudget behind it: the cost of capacity that no pod requests. */
        IDLE,
        /** By group: what it would cost on top if no schedule had lowered its bounds. */
        SCHEDULE_SAVING,
        /** By node and group: its list price. */
        NODE,
        /** By {@link Workload#key} and {@link PodDemand}: the pods that are wanted, pending ones included. */
        DEMAND,
        /** The unschedulable pods that should get a node. */
        PENDING,
        /** 1 while Outrigger only observes. The kinds below are sampled only then. */
        OBSERVING,
        /** By group: the nodes that Outrigger would add for the pending pods if none were on order. */
        WOULD_ADD,
        /** By group: what those would cost. */
        WOULD_ADD_COST,
        /** By node, with {@code remove}, {@code unneeded} or the code of the first reason to keep it. Always 1. */
        VERDICT
    }

    public static Series of(Kind kind, String name) {
        return new Series(kind, name, "");
    }
}
