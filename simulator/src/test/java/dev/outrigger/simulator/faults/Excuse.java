package dev.outrigger.simulator.faults;

import java.util.Optional;

/**
 * The races between a read and the following write, which no client can prevent. Each excuses one kind of violation,
 * only when the timeline shows its cause, and at most a fixed number of times per thousand seeds.
 */
enum Excuse {
    /**
     * A limit is exceeded or a node is launched twice, by no more than others changed the groups after the last read.
     */
    RESIZED_BY_OTHERS(12),
    /** The zones end up uneven, by no more than the cloud or others changed the group after the last read. */
    ZONES_CHANGED(6),
    /**
     * The cloud terminates an instance that entered service too late to get scale-in protection. It runs no protected
     * pod.
     */
    UNPROTECTED_NEW_INSTANCE(24),
    /** An instance registers after the last read of the nodes, and is terminated. It runs no protected pod. */
    LATE_REGISTRATION(5),
    /** A node is annotated scale-down-disabled after the last read of it. */
    LATE_ANNOTATION(30),
    /** A Deployment is left with one ready pod after the last read of it. */
    LATE_SINGLE_REPLICA(5),
    /** A pod that tolerates the removal taint is bound after the last read of the node's pods. */
    LATE_BINDING(6),
    /** As {@link #LATE_BINDING}, with a protected pod. */
    PROTECTED_POD_BOUND_LATE(0.5),
    /**
     * A schedule's maximum removes a node whose evicted pods tolerate the removal taint and are scheduled back onto it.
     */
    RETURNING_POD(20),
    /**
     * Failed instances remain, because no node and no stored scale-up shows that their group belongs to this cluster.
     */
    UNPROVEN_GROUP(16);

    final double mostPerThousandSeeds;

    Excuse(double mostPerThousandSeeds) {
        this.mostPerThousandSeeds = mostPerThousandSeeds;
    }

    Optional<Excuse> when(boolean proven) {
        return proven ? Optional.of(this) : Optional.empty();
    }
}
