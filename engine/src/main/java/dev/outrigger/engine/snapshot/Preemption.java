package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses victims as kube-scheduler's default preemption does, and puts the preemptor in their place. */
final class Preemption {
    /** The scheduler nominates a node as soon as it finds victims. If it has not after this long, it knows something that the engine does not. */
    private static final Duration NOMINATED_WITHIN = Duration.ofMinutes(1);

    /** The scheduler, too, settles for the best of the first hundred nodes that will do. */
    private static final int MOST_CANDIDATES = 100;

    /** Limits the work of one decision. Further pods get nodes of their own. */
    private static final int MOST_NODES_TRIED = 100_000;

    private static final Comparator<PodInfo> MOST_IMPORTANT_FIRST = Comparator.comparingInt(Preemption::priorityOf)
            .reversed()
            .thenComparing(pod -> pod.pod().created());

    private static final Comparator<Candidate> LEAST_HARM = Comparator.comparingInt(Candidate::budgetsViolated)
            .thenComparingInt(candidate -> priorityOf(candidate.mostImportant()))
            .thenComparingLong(candidate -> candidate.victims().stream()
                    .mapToLong(pod -> (long) priorityOf(pod) - Integer.MIN_VALUE)
                    .sum())
            .thenComparingInt(candidate -> candidate.victims().size())
            .thenComparing(candidate -> candidate.mostImportant().pod().created(), Comparator.reverseOrder());

    private record Candidate(NodeInfo node, List<PodInfo> victims, int budgetsViolated) {
        PodInfo mostImportant() {
            return Collections.min(victims, MOST_IMPORTANT_FIRST);
        }
    }

    private final ClusterState cluster;
    private final Placement placement;
    private final Function<StateNode, NodeInfo> nodeInfos;
    private @Nullable SortedMap<Integer, List<NodeInfo>> byLowestPriority;
    private int nodesTried;

    Preemption(ClusterState cluster, Placement placement, Function<StateNode, NodeInfo> nodeInfos) {
        this.cluster = cluster;
        this.placement = placement;
        this.nodeInfos = nodeInfos;
    }

    /** Places a pod that fits no ready node, and returns the pods that it takes off theirs; none if it will not preempt. */
    List<PodInfo> forPending(PodInfo pod) {
        Instant since = pod.pod().unschedulableSince();
        if (!pod.pod().shape().mayPreempt()
                || pod.pod().isPlaceholder()
                || pod.pod().nominatedNode() != null
                || !pod.pod().shape().schedulerName().equals(PodShape.DEFAULT_SCHEDULER)
                || (since != null && cluster.now().isAfter(since.plus(NOMINATED_WITHIN)))) {
            return List.of();
        }
        List<Candidate> candidates = new ArrayList<>();
        for (List<NodeInfo> nodes : byLowestPriority().headMap(priorityOf(pod)).values()) {
            for (int index = 0;
                    index < nodes.size() && candidates.size() < MOST_CANDIDATES && nodesTried++ < MOST_NODES_TRIED;
                    index++) {
                NodeInfo node = nodes.get(index);
                placement.undoLog().dryRun(() -> candidate(pod, node)).ifPresent(candidates::add);
            }
        }
        return candidates.stream()
                .min(LEAST_HARM)
                .map(best -> carryOut(pod, best))
                .orElse(List.of());
    }

    /** The pods that a nominated pod, which is on its node already, displaces. Most are terminating by now. */
    List<PodInfo> forNominated(PodInfo pod) {
        if (!pod.pod().shape().mayPreempt()) {
            return List.of();
        }
        NodeInfo node = Objects.requireNonNull(pod.node());
        return placement
                .undoLog()
                .dryRun(() -> {
                    placement.unassign(pod);
                    return candidate(pod, node);
                })
                .map(chosen -> carryOut(pod, chosen))
                .orElse(List.of());
    }

    private List<PodInfo> carryOut(PodInfo pod, Candidate chosen) {
        chosen.victims().forEach(placement::unassign);
        placement.addBound(pod, chosen.node());
        return chosen.victims();
    }

    /**
     * Takes all pods of lower priority off the node, and gives back as many as still leave room: first those that a PodDisruptionBudget protects, and
     * last those that are terminating anyway.
     */
    private Optional<Candidate> candidate(PodInfo pod, NodeInfo node) {
        List<PodInfo> lower = node.pods().stream()
                .filter(other -> (other.pod().nodeName() != null || other.pod().nominatedNode() != null)
                        && priorityOf(other) < priorityOf(pod))
                .sorted(MOST_IMPORTANT_FIRST)
                .collect(Collectors.toCollection(ArrayList::new));
        lower.forEach(placement::unassign);
        if (lower.isEmpty() || !placement.fits(pod, node)) {
            return Optional.empty();
        }
        Set<PodInfo> overBudget = overBudget(lower);
        lower.sort(Comparator.comparing((PodInfo other) -> other.pod().isTerminating())
                .thenComparing(other -> !overBudget.contains(other)));
        List<PodInfo> victims = new ArrayList<>();
        for (PodInfo other : lower) {
            placement.addBound(other, node);
            if (!placement.fits(pod, node)) {
                placement.unassign(other);
                victims.add(other);
            }
        }
        return victims.isEmpty()
                ? Optional.empty()
                : Optional.of(new Candidate(node, victims, (int)
                        victims.stream().filter(overBudget::contains).count()));
    }

    private Set<PodInfo> overBudget(List<PodInfo> pods) {
        Map<PodDisruptionBudget, Integer> used = new HashMap<>();
        Set<PodInfo> over = new HashSet<>();
        for (PodInfo pod : pods) {
            for (PodDisruptionBudget budget : cluster.workloads().pdbs(pod.pod())) {
                if (used.merge(budget, 1, Integer::sum) > budget.disruptionsAllowed()) {
                    over.add(pod);
                }
            }
        }
        return over;
    }

    /** The ready nodes by the lowest priority of their pods, so that a cluster with one priority costs no search. */
    private SortedMap<Integer, List<NodeInfo>> byLowestPriority() {
        if (byLowestPriority == null) {
            byLowestPriority = cluster.nodes().stream()
                    .filter(node -> node.is(StateNode.Condition.READY))
                    .collect(Collectors.groupingBy(
                            node -> nodeInfos.apply(node).pods().stream()
                                    .mapToInt(Preemption::priorityOf)
                                    .min()
                                    .orElse(Integer.MAX_VALUE),
                            TreeMap::new,
                            Collectors.mapping(nodeInfos, Collectors.toList())));
        }
        return byLowestPriority;
    }

    private static int priorityOf(PodInfo pod) {
        return pod.pod().shape().priority();
    }
}
