package dev.outrigger.engine.scheduling;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first node of a growing list that a pod fits. For each kind of pod it skips the nodes at the front that
 * have rejected it for good, so that a thousand replicas that each need a node of their own do not each ask every
 * earlier node.
 */
public final class NodeQueue {
    /** The nodes before {@code index} reject the pod for as long as the other two figures stay the same. */
    private record Start(int index, long unassignments, long spreadMinimums) {}

    private final Placement placement;
    private final List<NodeInfo> nodes;
    private final Map<PodConstraints, Start> starts = new HashMap<>();

    /** The caller may add to the end of the list, and remove the nodes that it removes from the placement. */
    public NodeQueue(Placement placement, List<NodeInfo> nodes) {
        this.placement = placement;
        this.nodes = nodes;
    }

    public @Nullable NodeInfo firstFor(PodInfo pod) {
        for (int index = skipRejecting(pod); index < nodes.size(); index++) {
            if (placement.fits(pod, nodes.get(index))) {
                return nodes.get(index);
            }
        }
        return null;
    }

    /** Plans the pod onto the first node that it fits. Returns false if it fits none. */
    public boolean assume(PodInfo pod) {
        NodeInfo node = firstFor(pod);
        if (node != null) {
            placement.assume(pod, node);
        }
        return node != null;
    }

    private int skipRejecting(PodInfo pod) {
        PodConstraints constraints = pod.constraints();
        Start before = starts.get(constraints);
        long minimums = constraints.hostSpreadMinimums();
        int first = before != null
                        && before.unassignments() == placement.unassignments()
                        && before.spreadMinimums() == minimums
                ? before.index()
                : 0;
        int index = first;
        while (index < nodes.size()
                && (!placement.passesStaticFilters(pod, nodes.get(index))
                        || constraints.isRejectedForGood(pod, nodes.get(index)))) {
            index++;
        }
        if (index > first) {
            starts.put(constraints, new Start(index, placement.unassignments(), minimums));
            placement.undoLog().onUndo(() -> starts.compute(constraints, (unused, later) -> before));
        }
        return index;
    }
}
