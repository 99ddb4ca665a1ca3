package dev.outrigger.engine.scheduling;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The nodes that can take a pod now, in order of preference. It remembers which nodes are too full for each kind of
 * pod, so that searches seldom visit a node twice. That is safe because the free capacity of a node that stays only
 * decreases.
 */
public final class ReadyNodes {
    private record Kind(StaticFilters filter, ResourceFilter resources, int leastDevices) {}

    private final Placement placement;
    private final List<NodeInfo> nodes = new ArrayList<>();
    private final BitSet staying = new BitSet();
    private final Map<StaticFilters, BitSet> admitted = new HashMap<>();
    private final Map<Kind, BitSet> notFull = new HashMap<>();

    ReadyNodes(Placement placement) {
        this.placement = placement;
    }

    /** All nodes must be added before the first search. */
    public void add(NodeInfo node) {
        node.readyIndex = nodes.size();
        nodes.add(node);
        update(node);
    }

    void update(NodeInfo node) {
        if (node.readyIndex >= 0) {
            staying.set(node.readyIndex, !node.leaving);
        }
    }

    /** Plans the pod onto the first node that it fits. Returns false if it fits none. */
    public boolean assume(PodInfo pod) {
        BitSet candidates = notFull(pod);
        for (int index = nextStaying(candidates, 0); index >= 0; index = nextStaying(candidates, index + 1)) {
            NodeInfo node = nodes.get(index);
            if (!pod.constraints().resources.allows(pod, node)
                    || node.ownsFewerFreeDevices(pod.constraints().leastDevices)) {
                // A node that the open transaction filled may have capacity again after a rollback.
                if (placement.undoLog().current() == 0
                        || node.lastTransaction != placement.undoLog().current()) {
                    candidates.clear(index);
                }
            } else if (placement.failingFilter(pod, node) == null) {
                placement.assume(pod, node);
                return true;
            }
        }
        return false;
    }

    /** The nodes that stay, and may have capacity for the pod, in order of preference. */
    public Stream<NodeInfo> mayFit(PodInfo pod) {
        return stayingOf(notFull(pod)).stream().mapToObj(nodes::get);
    }

    /** The nodes of {@link #mayFit}, least preferred first. */
    public Stream<NodeInfo> mayFitBackwards(PodInfo pod) {
        BitSet indexes = stayingOf(notFull(pod));
        return IntStream.iterate(indexes.length() - 1, index -> index >= 0, index -> indexes.previousSetBit(index - 1))
                .mapToObj(nodes::get);
    }

    /** Call this after pods were permanently unassigned from nodes that stay. */
    public void forgetFullNodes() {
        notFull.clear();
    }

    /** How many nodes match the pod's node selector, node affinity and tolerations. */
    public int choices(PodInfo pod) {
        return admitted(pod).cardinality();
    }

    /**
     * Explains why {@link #assume} has just failed for the pod: the number of nodes for each cause, and one example.
     */
    public String whyNowhere(PodInfo pod) {
        Map<String, Integer> causes = new LinkedHashMap<>();
        BitSet allowed = stayingOf(admitted(pod));
        BitSet candidates = stayingOf(notFull(pod));
        causes.put(
                "its node selector, affinity or tolerations rule it out",
                staying.cardinality() - allowed.cardinality());
        causes.put(pod.constraints().resources.summary(), allowed.cardinality() - candidates.cardinality());
        candidates.stream().mapToObj(nodes::get).forEach(node -> {
            Filter refusing = placement.failingFilter(pod, node);
            causes.merge((refusing == null ? pod.constraints().resources : refusing).summary(), 1, Integer::sum);
        });
        causes.values().removeIf(count -> count == 0);
        if (staying.isEmpty()) {
            return "no other ready node stays";
        }
        NodeInfo example = nodes.get((allowed.isEmpty() ? staying : allowed).nextSetBit(0));
        String detail = "on " + example.name() + " " + String.join(", and ", placement.filterFailures(pod, example));
        return staying.cardinality() == 1
                ? detail
                : causes.entrySet().stream()
                        .map(cause -> "on " + cause.getValue() + (cause.getValue() == 1 ? " node " : " nodes ")
                                + cause.getKey())
                        .collect(Collectors.joining("; ", "", " (" + detail + ")"));
    }

    private int nextStaying(BitSet candidates, int from) {
        int index = candidates.nextSetBit(from);
        while (index >= 0 && !staying.get(index)) {
            int next = staying.nextSetBit(index);
            index = next < 0 ? -1 : candidates.nextSetBit(next);
        }
        return index;
    }

    private BitSet stayingOf(BitSet some) {
        BitSet both = (BitSet) some.clone();
        both.and(staying);
        return both;
    }

    private BitSet notFull(PodInfo pod) {
        return notFull.computeIfAbsent(
                new Kind(pod.constraints().staticFilters, pod.constraints().resources, pod.constraints().leastDevices),
                unused -> (BitSet) admitted(pod).clone());
    }

    private BitSet admitted(PodInfo pod) {
        return admitted.computeIfAbsent(pod.constraints().staticFilters, filter -> {
            BitSet passed = new BitSet(nodes.size());
            for (int index = 0; index < nodes.size(); index++) {
                passed.set(index, filter.admits(pod, nodes.get(index)));
            }
            return passed;
        });
    }
}
