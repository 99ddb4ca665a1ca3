package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Supplies nodes that are already in the placement to a packing, one at a time, as if they were new. */
final class UnusedNodes {
    private final Placement placement;
    private final List<NodeInfo> nodes;
    private final BitSet taken = new BitSet();

    UnusedNodes(Placement placement, List<NodeInfo> nodes) {
        this.placement = placement;
        this.nodes = nodes;
    }

    NodeSource source(Predicate<NodeInfo> wanted) {
        int[] indexes = IntStream.range(0, nodes.size())
                .filter(index -> wanted.test(nodes.get(index)))
                .toArray();
        return pod -> {
            for (int index : indexes) {
                if (!taken.get(index) && placement.fits(pod, nodes.get(index))) {
                    return take(index);
                }
            }
            return null;
        };
    }

    private NodeInfo take(int index) {
        taken.set(index);
        placement.undoLog().onUndo(() -> taken.clear(index));
        return nodes.get(index);
    }
}
