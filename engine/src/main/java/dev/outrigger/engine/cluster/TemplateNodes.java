package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.TemplateFact;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.CsiNode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.NodeVariant;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.PoolMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Predicts a group's next node. It uses the group's current nodes, or else the template stored from earlier nodes, or
 * else the provider's template.
 */
public final class TemplateNodes {
    /** A hostname that no pod can select, because it is not a valid label value. */
    public static final String UNNAMED = "(a new node)";

    private final Settings settings;
    private final TransientTaints transientTaints;
    private final DaemonPods daemons;
    private final ImpliedLabels implied;
    private final TemplateLearner learner;
    private final NodeDevices devices;
    private final Map<String, Resources> attachLimits = new HashMap<>();

    TemplateNodes(Cluster cluster, NodeDevices devices, Settings settings) {
        this.devices = devices;
        this.settings = settings;
        transientTaints = new TransientTaints(settings);
        daemons = new DaemonPods(cluster);
        implied = new ImpliedLabels(cluster.nodes());
        cluster.all(CsiNode.class).forEach(node -> attachLimits.put(node.name(), node.attachLimits()));
        learner = new TemplateLearner(cluster, transientTaints, daemons, implied, attachLimits);
    }

    public List<Pod> daemonPods() {
        return daemons.all();
    }

    public NodeTemplate movedTo(String zone, NodeTemplate node) {
        return new NodeTemplate(
                node.labels().with(implied.ofZone(zone)),
                node.taints(),
                node.capacity(),
                node.allocatable(),
                node.attachLimits());
    }

    TemplateLearner learner() {
        return learner;
    }

    /**
     * The predicted node, with the expected labels and resources that it lacks added back. A taint that the provider
     * does not declare is left out, unless a pod on an {@code existing} node tolerates it by key, which shows that the
     * taint is intended.
     */
    TemplateNode asDeclared(
            NodeGroup group,
            List<StateNode> nodes,
            List<StateNode> existing,
            PoolMemory.Learned learned,
            TemplateNode predicted) {
        NodeTemplate seen = predicted.shape();
        NodeTemplate expected = Objects.requireNonNullElse(learned.expected(), seen);
        NodeTemplate restored = ExpectedShape.restore(seen, expected, expected);
        List<Taint> declared = group.template() == null
                ? List.of()
                : transientTaints.permanent(group.template().taints());
        List<Taint> taints = seen.taints().stream()
                .filter(taint -> declared.contains(taint)
                        || existing.stream()
                                .flatMap(stateNode -> stateNode.pods().stream())
                                .anyMatch(pod -> !pod.belongsToNode()
                                        && pod.shape().tolerations().stream()
                                                .anyMatch(toleration ->
                                                        toleration.key().equals(taint.key()))))
                .toList();
        NodeTemplate declaredShape = restored.withTaints(taints);
        return declaredShape.equals(seen)
                ? predicted
                : predict(group, nodes, learned, declaredShape, learned.variants());
    }

    /** The predicted node, if it turned out to be of this variant. */
    TemplateNode asVariant(
            NodeGroup group,
            List<StateNode> nodes,
            PoolMemory.Learned learned,
            TemplateNode predicted,
            NodeVariant variant) {
        NodeTemplate common = predicted.shape();
        return predict(
                group,
                nodes,
                learned,
                new NodeTemplate(
                        common.labels(),
                        common.taints(),
                        common.capacity(),
                        variant.allocatable(),
                        common.attachLimits()),
                List.of(variant));
    }

    @Nullable
    TemplateNode predict(NodeGroup group, List<StateNode> nodes, PoolMemory.Learned learned) {
        NodeTemplate template = template(nodes, learned);
        return template == null ? null : predict(group, nodes, learned, template, learned.variants());
    }

    private TemplateNode predict(
            NodeGroup group,
            List<StateNode> nodes,
            PoolMemory.Learned learned,
            NodeTemplate template,
            List<NodeVariant> variants) {
        Set<String> zones = new TreeSet<>(group.zones());
        if (zones.isEmpty() && WellKnownLabels.zoneOf(template.labels()) == null) {
            nodes.stream()
                    .map(stateNode -> WellKnownLabels.zoneOf(stateNode.node().labels()))
                    .filter(Objects::nonNull)
                    .forEach(zones::add);
        }
        Labels common = zones.size() > 1 ? implied.withoutZone(template.labels()) : template.labels();
        Labels named = common.with(WellKnownLabels.HOSTNAME, UNNAMED);
        List<Labels> zonal = (zones.isEmpty() || WellKnownLabels.zoneOf(named) != null)
                ? List.of(named)
                : zones.stream().map(zone -> named.with(implied.ofZone(zone))).toList();
        List<List<Labels>> byZone = zonal.stream()
                .map(labels -> variants.isEmpty()
                        ? List.of(labels)
                        : variants.stream()
                                .map(variant -> labels.with(variant.labels()))
                                .toList())
                .toList();
        List<Labels> possible = byZone.stream().flatMap(List::stream).toList();
        NodeTemplate shape = new NodeTemplate(
                common,
                transientTaints.permanent(template.taints()),
                template.capacity(),
                template.allocatable(),
                template.attachLimits());
        List<List<NodeSpec>> specs = byZone.stream()
                .map(ofZone -> ofZone.stream()
                        .map(labels -> new NodeSpec(
                                null,
                                labels,
                                possible,
                                shape.taints(),
                                false,
                                shape.allocatable(),
                                shape.attachLimits(),
                                learned.localStores(),
                                devices.ofNewNode(group, labels, shape.allocatable())))
                        .toList())
                .toList();

        List<StateNode> ready = nodes.stream()
                .filter(stateNode -> stateNode.is(StateNode.Condition.READY))
                .toList();
        List<Pod> daemonPods = new ArrayList<>(daemons.staticPodsOf(ready));
        if (daemonPods.isEmpty() && !learned.staticPods().isEmpty()) {
            daemonPods.add(Pod.placeholder(
                    "kube-system",
                    "static-pods",
                    Labels.NONE,
                    PodShape.builder()
                            .requests(learned.staticPods())
                            .mirror(true)
                            .build(),
                    null));
        }
        daemonPods.addAll(daemons.on(specs.get(0).get(0), daemons.admittedBeside(ready)));
        return new TemplateNode(shape, specs, daemonPods);
    }

    /** Predicts the nodes of a node pool. The provider knows each type, so the present nodes add only what all of them run. */
    final class ForPool {
        private final NodeGroup group;
        private final List<Pod> staticPods;
        private final List<Pod> admitted;
        private final Resources leastAttachLimits;

        ForPool(NodeGroup group, List<StateNode> nodes) {
            this.group = group;
            List<StateNode> ready = nodes.stream()
                    .filter(stateNode -> stateNode.is(StateNode.Condition.READY))
                    .toList();
            staticPods = daemons.staticPodsOf(ready);
            admitted = daemons.admittedBeside(ready);
            leastAttachLimits = CommonShape.least(ready.stream()
                    .map(node -> attachLimits.get(node.name()))
                    .filter(Objects::nonNull)
                    .toList());
        }

        TemplateNode predict(NodeTemplate declared) {
            NodeTemplate shape = new NodeTemplate(
                    implied.complete(declared.labels()),
                    declared.taints(),
                    declared.capacity(),
                    declared.allocatable(),
                    declared.attachLimits().orElse(leastAttachLimits));
            Labels named = shape.labels().with(WellKnownLabels.HOSTNAME, UNNAMED);
            NodeSpec spec = new NodeSpec(
                    null,
                    named,
                    List.of(named),
                    shape.taints(),
                    false,
                    shape.allocatable(),
                    shape.attachLimits(),
                    List.of(),
                    devices.ofNewNode(group, named, shape.allocatable()));
            return new TemplateNode(shape, List.of(List.of(spec)), Lists.join(staticPods, daemons.on(spec, admitted)));
        }
    }

    List<TemplateFact> factsOf(
            NodeGroup group, List<StateNode> nodes, PoolMemory.Learned learned, TemplateNode predicted) {
        return Lists.join(
                new TemplateFacts(group, nodes, learned, predicted, daemons).all(),
                devices.factsOf(group, nodes, predicted.devices()));
    }

    /**
     * The node's current spec. For a starting node, the spec once its start-up taints are gone and its devices are
     * advertised.
     */
    public NodeSpec specOf(StateNode stateNode, @Nullable TemplateNode templateNode) {
        Node node = stateNode.node();
        Resources limits = attachLimits.getOrDefault(node.name(), Resources.NONE);
        if (!stateNode.is(StateNode.Condition.STARTING)) {
            return NodeSpec.of(stateNode.removal() == null ? node : withoutOurMark(node), limits);
        }
        NodeTemplate expected = templateNode == null
                ? NodeTemplate.of(Labels.NONE, List.of(), Resources.NONE, Resources.NONE)
                : templateNode.shape();
        Labels labels = implied.complete(expected.labels().with(node.labels()));
        SortedMap<String, Long> advertised = node.allocatable().asMap();
        advertised.values().removeIf(amount -> amount == 0);
        return new NodeSpec(
                node.name(),
                labels,
                List.of(labels),
                transientTaints.permanent(node.taints()),
                node.cordoned(),
                Resources.of(advertised).orElse(expected.allocatable()),
                limits.orElse(expected.attachLimits()),
                templateNode == null ? List.of() : templateNode.localStores(),
                devices.stillToCome(node, templateNode == null ? List.of() : templateNode.devices()));
    }

    /**
     * Removes Outrigger's taint and cordon. The placement tracks leaving nodes itself, and an aborted drain removes
     * both.
     */
    private Node withoutOurMark(Node node) {
        return Mark.on(node, settings)
                .map(mark -> mark.undo(node).applyTo(node))
                .orElse(node);
    }

    private @Nullable NodeTemplate template(List<StateNode> nodes, PoolMemory.Learned learned) {
        NodeTemplate given = learned.expected();
        if (learned.template() != null) {
            return learned.template();
        }
        if (given != null) {
            // Nodes that are still starting already show a taint that the provider does not know of.
            List<StateNode> starting = nodes.stream()
                    .filter(stateNode -> stateNode.is(StateNode.Condition.STARTING)
                            && !stateNode.node().created().isBefore(learned.since()))
                    .toList();
            return new NodeTemplate(
                    implied.complete(given.labels()),
                    Stream.concat(
                                    given.taints().stream(),
                                    starting.isEmpty()
                                            ? Stream.of()
                                            : learner
                                                    .commonShape(starting.stream()
                                                            .map(StateNode::node)
                                                            .toList())
                                                    .taints()
                                                    .stream())
                            .distinct()
                            .toList(),
                    given.capacity(),
                    given.allocatable(),
                    given.attachLimits());
        }
        return null;
    }
}
