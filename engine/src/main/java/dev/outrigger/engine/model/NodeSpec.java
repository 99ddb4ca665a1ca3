package dev.outrigger.engine.model;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A node as the scheduling filters see it. All new nodes of one kind share a spec.
 *
 * @param nodeName null for a node that does not exist yet, which no pod can select by name
 * @param labels for a new node, the likeliest of its possible labels
 * @param possibleLabels every label set that the node may get; a pod fits only if it fits with each of them
 * @param localStores the storage that a new node will bring; an existing node has objects that show its own
 * @param devices likewise, those that its drivers have yet to publish
 */
public record NodeSpec(
        @Nullable String nodeName,
        Labels labels,
        List<Labels> possibleLabels,
        List<Taint> taints,
        boolean cordoned,
        Resources allocatable,
        Resources attachLimits,
        List<LocalStore> localStores,
        List<Device> devices) {

    public static NodeSpec of(Node node, Resources attachLimits) {
        return new NodeSpec(
                node.name(),
                node.labels(),
                List.of(node.labels()),
                node.taints(),
                node.cordoned(),
                node.allocatable(),
                attachLimits,
                List.of(),
                List.of());
    }

    /** The same node, given that it is launched in its likeliest zone. */
    public NodeSpec inItsZone() {
        String zone = WellKnownLabels.zoneOf(labels);
        return new NodeSpec(
                nodeName,
                labels,
                possibleLabels.stream()
                        .filter(possible -> Objects.equals(zone, WellKnownLabels.zoneOf(possible)))
                        .toList(),
                taints,
                cordoned,
                allocatable,
                attachLimits,
                localStores,
                devices);
    }

    public boolean holdsForAllLabels(Predicate<Labels> test) {
        for (int index = 0; index < possibleLabels.size(); index++) {
            if (!test.test(possibleLabels.get(index))) {
                return false;
            }
        }
        return true;
    }

    public boolean certainlyMatches(NodeSelector selector) {
        return holdsForAllLabels(possible -> selector.matches(nodeName == null ? "" : nodeName, possible));
    }

    /** A suffix for a filter's failure message, for when the cause may be that the new node's labels are uncertain. */
    public String uncertaintyNote() {
        if (possibleLabels.size() == 1) {
            return "";
        }
        return possibleLabels.stream().map(WellKnownLabels::zoneOf).distinct().count() > 1
                ? " (the group spans zones, so it cannot promise one)"
                : " (the group's nodes differ, so it cannot promise one kind)";
    }
}
