package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A node as the placement rules see it. All new nodes of one kind share a spec.
 *
 * @param nodeName absent for a node that does not exist yet, whose name no pod can be asking for
 * @param labels for a new node of a group that spans zones, those of its likeliest zone
 * @param possibleLabels every label set that it may turn out to have; a promise must hold for them all
 */
public record HostSpec(
        @Nullable String nodeName,
        Labels labels,
        List<Labels> possibleLabels,
        List<Taint> taints,
        boolean cordoned,
        Resources allocatable,
        Resources attachLimits) {

    public static HostSpec of(Node node, Resources attachLimits) {
        return new HostSpec(
                node.name(),
                node.labels(),
                List.of(node.labels()),
                node.taints(),
                node.cordoned(),
                node.allocatable(),
                attachLimits);
    }

    boolean surely(Predicate<Labels> test) {
        for (int index = 0; index < possibleLabels.size(); index++) {
            if (!test.test(possibleLabels.get(index))) {
                return false;
            }
        }
        return true;
    }

    boolean surelyMatches(NodeSelector selector) {
        return surely(possible -> selector.matches(nodeName == null ? "" : nodeName, possible));
    }

    /** Ends an objection that may be owed to a zone that nobody knows yet. */
    String zoneDoubt() {
        return possibleLabels.size() > 1 ? " (the group spans zones, so it cannot promise one)" : "";
    }
}
