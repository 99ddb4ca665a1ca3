package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.TemplateNodes;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.state.FailedScaleUp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node that registered after one of a group's latest scale-ups.
 *
 * @param example the node with only its DaemonSet and static pods, and with a cordon represented as a taint
 */
record ArrivedNode(Node node, @Nullable Instance instance, boolean starting, NodeInfo nodeInfo, NodeTemplate example) {

    private static final Taint CORDON = Taint.of(WellKnownTaints.UNSCHEDULABLE, "", Taint.NO_SCHEDULE);

    static ArrivedNode of(StateNode stateNode, NodeInfo nodeInfo) {
        NodeSpec spec = nodeInfo.spec();
        Map<String, Long> free = spec.allocatable().asMap();
        nodeInfo.pods().stream()
                .filter(podInfo -> podInfo.pod().belongsToNode())
                .forEach(podInfo -> podInfo.constraints()
                        .requests()
                        .asMap()
                        .forEach((name, amount) -> free.computeIfPresent(name, (unused, left) -> left - amount)));
        Instance instance = stateNode.instance();
        // The labels that name a node pool's offering may not have been added yet.
        Labels labels = instance == null || instance.origin() == null
                ? spec.labels()
                : instance.offering().labels().with(spec.labels());
        return new ArrivedNode(
                stateNode.node(),
                stateNode.instance(),
                stateNode.is(StateNode.Condition.STARTING),
                nodeInfo,
                new NodeTemplate(
                        labels.with(WellKnownLabels.HOSTNAME, TemplateNodes.UNNAMED),
                        spec.cordoned() ? Lists.join(spec.taints(), List.of(CORDON)) : spec.taints(),
                        spec.allocatable(),
                        Resources.of(free),
                        spec.attachLimits()));
    }

    /** Adds a node like {@code example} to the placement. The caller's transaction must undo this. */
    static NodeInfo addTo(Placement placement, String group, NodeTemplate example) {
        return addTo(placement, group, example, List.of());
    }

    /** The same for this node, with its devices, of which a stored example has none. */
    NodeInfo addEmptyTo(Placement placement, String group) {
        return addTo(placement, group, example, nodeInfo.localDevices());
    }

    private static NodeInfo addTo(Placement placement, String group, NodeTemplate example, List<Device> devices) {
        return placement.addNode(
                "a node like the new ones",
                group,
                new NodeSpec(
                        null,
                        example.labels(),
                        List.of(example.labels()),
                        example.taints(),
                        false,
                        example.allocatable(),
                        example.attachLimits(),
                        List.of(),
                        devices));
    }

    @Nullable
    String instanceZone() {
        return instance == null ? null : instance.zone();
    }

    /** The workload pods that are bound to the node, and the headroom pods placed on it. */
    Stream<PodInfo> workloads() {
        return nodeInfo.pods().stream()
                .filter(podInfo -> !podInfo.pod().belongsToNode()
                        && (podInfo.pod().nodeName() != null || podInfo.pod().isPlaceholder()));
    }

    boolean isPastSetUp(Instant now) {
        return !starting && !now.isBefore(node.readinessSince().plus(StateNode.SET_UP_TIME));
    }

    /**
     * Whether this is the node named in the failure, and it has gained no label or resource and lost no taint since.
     */
    boolean isUnchangedSince(FailedScaleUp failure) {
        NodeTemplate recorded = failure.example();
        return node.name().equals(failure.node())
                && recorded != null
                && recorded.labels().containsAll(example.labels())
                && example.taints().containsAll(recorded.taints())
                && recorded.capacity().equals(example.capacity());
    }
}
