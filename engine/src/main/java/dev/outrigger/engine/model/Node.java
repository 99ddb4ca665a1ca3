package dev.outrigger.engine.model;

import java.time.Instant;
import java.util.List;

/**
 * A node.
 *
 * @param providerId empty until the cloud controller sets it
 * @param annotations only those that {@link Annotations#matters} accepts
 * @param ready the Ready condition is true, and NetworkUnavailable is not
 * @param readinessSince the Ready condition's last transition, or the node's creation time if there is none
 * @param deleted it has a deletion timestamp
 * @param problems the conditions, beyond the kubelet's own, that may report a fault
 */
public record Node(
        String name,
        String uid,
        Instant created,
        String providerId,
        Labels labels,
        Labels annotations,
        List<Taint> taints,
        boolean cordoned,
        Resources capacity,
        Resources allocatable,
        boolean ready,
        Instant readinessSince,
        boolean deleted,
        List<Problem> problems)
        implements ClusterObject {

    public boolean hasTaint(String key) {
        return taints.stream().anyMatch(taint -> taint.key().equals(key));
    }

    /** Whether a taint says that someone else is taking the node away. */
    public boolean hasRemovalNotice() {
        return taints.stream().anyMatch(WellKnownTaints::announcesRemoval);
    }

    /** Whether no machine of its own stands behind the node, so that the capacity that it reports means nothing. */
    public boolean isVirtual() {
        return labels.has("type", "virtual-kubelet")
                || hasTaint("virtual-kubelet.io/provider")
                || labels.has("node-role.kubernetes.io/virtual-node")
                || labels.has("eks.amazonaws.com/compute-type", "fargate");
    }
}
