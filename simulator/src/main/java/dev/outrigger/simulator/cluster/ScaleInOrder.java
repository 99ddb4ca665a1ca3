package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/**
 * The order in which the ReplicaSet controller deletes surplus pods, its {@code ActivePodsWithRanks}. Simulated
 * containers never restart, so the rule on restarts is left out.
 */
final class ScaleInOrder {
    private final Instant now;
    private final Map<SimulatedNode, Long> replicasOnNode = new HashMap<>();
    private final Comparator<SimulatedPod> rules = Comparator.comparing((SimulatedPod pod) -> pod.bound)
            .thenComparing(pod -> pod.status == Pod.Status.READY || pod.status == Pod.Status.UNREADY)
            .thenComparing(pod -> pod.status == Pod.Status.READY)
            .thenComparingInt(pod -> pod.deletionCost == null ? 0 : pod.deletionCost.value())
            .thenComparingLong(pod -> -replicasBeside(pod))
            .thenComparing(this::youngerFirst);

    /** The order holds for one sync. The controller does not count a node's replicas again after each deletion. */
    ScaleInOrder(Instant now) {
        this.now = now;
    }

    /** The first {@code count} of one ReplicaSet's active pods. */
    List<SimulatedPod> victims(List<SimulatedPod> active, int count) {
        // The rule on age is not transitive, which a heap tolerates and List.sort does not.
        PriorityQueue<SimulatedPod> queue = new PriorityQueue<>(rules.thenComparingLong(pod -> pod.uidOrder));
        queue.addAll(active);
        return Stream.generate(queue::remove).limit(count).toList();
    }

    /** Negative if the first pod goes first, and zero if their random UIDs decide. */
    int compare(SimulatedPod first, SimulatedPod second) {
        return rules.compare(first, second);
    }

    /** Counts the pods of all the Deployment's ReplicaSets, which share their labels. */
    private long replicasBeside(SimulatedPod pod) {
        return pod.node()
                .map(host -> replicasOnNode.computeIfAbsent(
                        host,
                        node -> node.pods.stream()
                                .filter(other -> other.bound
                                        && other.isActive()
                                        && other.workload.namespace.equals(pod.workload.namespace)
                                        && other.workload.podLabels.equals(pod.workload.podLabels))
                                .count()))
                .orElse(0L);
    }

    private int youngerFirst(SimulatedPod first, SimulatedPod second) {
        boolean byReadiness = first.status == Pod.Status.READY
                && first.readySince.getEpochSecond() != second.readySince.getEpochSecond();
        return byReadiness
                ? Integer.compare(ageRank(first.readySince), ageRank(second.readySince))
                : Integer.compare(ageRank(first.created()), ageRank(second.created()));
    }

    /** The whole binary logarithm of the age in nanoseconds. The API server stores times to the second. */
    private int ageRank(Instant time) {
        long age = Duration.between(time.truncatedTo(ChronoUnit.SECONDS), now).toNanos();
        return age <= 0 ? -1 : Long.SIZE - 1 - Long.numberOfLeadingZeros(age);
    }
}
