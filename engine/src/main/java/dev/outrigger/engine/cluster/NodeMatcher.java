package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins each node with its instance, its pods and its open removal. */
final class NodeMatcher {
    /** Kubernetes deletes the pods of an unready node after five minutes. Any that stay much longer will not come back elsewhere. */
    private static final Duration PODS_LEAVE_WITHIN = Duration.ofMinutes(10);

    private record PoolInstance(NodeGroup group, Instance instance) {
        /** Names the nodes that should be alike: a node group's, or those of one offering of a node pool. */
        String kind() {
            return group.isNodePool() ? group.name() + "/" + instance.offering() : group.name();
        }
    }

    private final Map<String, PoolInstance> byProviderId = new HashMap<>();
    private final Map<String, PoolInstance> byInstanceId = new HashMap<>();
    private final Map<String, PoolInstance> byNodeName = new HashMap<>();
    private final Set<String> gpuKinds = new HashSet<>();
    private final Map<String, Removal> removalsByUid = new HashMap<>();
    private final Map<String, NodeTemplate> expectedNodes = new HashMap<>();
    private final Map<String, Interruption> interruptions = new HashMap<>();
    private final TransientTaints taints;
    private final List<NodeGroup> groups;
    private final NodeDevices devices;
    private final State state;
    private final Function<NodeGroup, Settings> groupSettings;
    private final Settings settings;
    private final Instant now;

    NodeMatcher(
            List<NodeGroup> groups,
            Function<NodeGroup, Settings> groupSettings,
            NodeDevices devices,
            State state,
            Settings settings,
            Instant now) {
        taints = new TransientTaints(settings);
        this.groupSettings = groupSettings;
        this.groups = groups;
        this.devices = devices;
        this.state = state;
        this.settings = settings;
        this.now = now;
        for (NodeGroup group : groups) {
            for (Instance instance : group.instances()) {
                if (instance.providerId() != null) {
                    byProviderId.put(Instance.canonical(instance.providerId()), new PoolInstance(group, instance));
                }
                byInstanceId.put(instance.id().toLowerCase(Locale.ROOT), new PoolInstance(group, instance));
                String kind = new PoolInstance(group, instance).kind();
                if (group.pool() != null && !expectedNodes.containsKey(kind)) {
                    expect(kind, group.pool().nodeOf(instance.offering()));
                }
                if (instance.nodeName() != null) {
                    byNodeName.put(instance.nodeName(), new PoolInstance(group, instance));
                }
            }
            PoolMemory.Learned learned = state.pool(group.name()).learned();
            List<NodeTemplate> known = Stream.of(
                            group.template(),
                            learned == null ? null : learned.expected(),
                            learned == null ? null : learned.template())
                    .filter(Objects::nonNull)
                    .toList();
            known.stream().reduce(ExpectedShape::best).ifPresent(expected -> expect(group.name(), expected));
        }
        state.interruptions().stream()
                .filter(known -> !known.isOverAt(now))
                .forEach(known -> interruptions.put(known.instanceId().toLowerCase(Locale.ROOT), known));
        for (Removal removal : state.removals()) {
            if (removal.node() != null) {
                removalsByUid.put(removal.node().name() + "/" + removal.node().uid(), removal);
            }
        }
    }

    List<StateNode> join(Cluster cluster) {
        Map<String, List<Pod>> podsByNode = new HashMap<>();
        for (Pod pod : cluster.pods()) {
            if (pod.nodeName() != null && !pod.isFinished()) {
                podsByNode
                        .computeIfAbsent(pod.nodeName(), unused -> new ArrayList<>())
                        .add(pod);
            }
        }
        Map<String, PoolInstance> byNode = new HashMap<>();
        IdentityHashMap<Instance, Integer> claims = new IdentityHashMap<>();
        Map<String, List<Node>> byKind = new HashMap<>();
        for (Node node : cluster.nodes()) {
            PoolInstance found = instanceOf(node);
            if (found != null) {
                byKind.computeIfAbsent(found.kind(), unused -> new ArrayList<>())
                        .add(node);
                byNode.put(node.name(), found);
                claims.merge(found.instance(), 1, Integer::sum);
                if (Gpus.resourceIn(node.allocatable()) != null) {
                    gpuKinds.add(found.kind());
                }
            }
        }
        learnDevices(cluster.nodes(), byNode);
        UnfinishedNodes setUp = new UnfinishedNodes(cluster.pods(), now);
        Set<String> unfinished = new HashSet<>();
        byKind.forEach((kind, members) -> unfinished.addAll(setUp.among(members, expectedNodes.get(kind))));
        List<StateNode> nodes = new ArrayList<>();
        for (Node node : cluster.nodes()) {
            PoolInstance found = byNode.get(node.name());
            Removal removal = removalsByUid.get(node.name() + "/" + node.uid());
            List<Pod> pods = podsByNode.getOrDefault(node.name(), List.of());
            Interruption interruption = interruptionOf(node, found);
            boolean displaced = (interruption != null && interruption.isImminentAt(now))
                    || (removal == null && isTakenAwayByOthers(node, found, pods));
            nodes.add(new StateNode(
                    node,
                    found == null ? null : found.group().name(),
                    found == null ? null : found.instance(),
                    removal != null || displaced
                            ? StateNode.Condition.LEAVING
                            : condition(node, found, unfinished.contains(node.name())),
                    pods,
                    removal,
                    found != null && claims.getOrDefault(found.instance(), 0) > 1,
                    interruption,
                    displaced));
        }
        return nodes;
    }

    /** It comes before the nodes' conditions, since a node whose devices have not come is still starting. */
    private void learnDevices(List<Node> nodes, Map<String, PoolInstance> byNode) {
        Map<String, Map<String, List<Node>>> byPool = new HashMap<>();
        for (Node node : devices.areVisible() ? nodes : List.<Node>of()) {
            PoolInstance found = byNode.get(node.name());
            if (found != null) {
                byPool.computeIfAbsent(found.group().name(), unused -> new HashMap<>())
                        .computeIfAbsent(
                                found.group().isNodePool()
                                        ? found.instance().offering().instanceType()
                                        : "",
                                unused -> new ArrayList<>())
                        .add(node);
            }
        }
        groups.forEach(group ->
                devices.learn(group, byPool.getOrDefault(group.name(), Map.of()), state.pool(group.name()), now));
    }

    private boolean awaitsDevices(Node node, @Nullable PoolInstance found) {
        if (found == null || !devices.areVisible()) {
            return false;
        }
        NodeTemplate expected = expectedNodes.getOrDefault(found.kind(), ClusterTotals.shapeOf(node));
        return !devices.stillToCome(
                        node,
                        devices.ofNewNode(found.group(), expected.labels().with(node.labels()), expected.allocatable()))
                .isEmpty();
    }

    /** An event tells of maintenance at once, and the listing still does if the event was lost or the date has changed. */
    private @Nullable Interruption interruptionOf(Node node, @Nullable PoolInstance found) {
        Interruption stored = interruptions.isEmpty()
                ? null
                : interruptions.getOrDefault(
                        Instance.lastSegment(node.providerId()),
                        found == null
                                ? null
                                : interruptions.get(found.instance().id().toLowerCase(Locale.ROOT)));
        Instant maintenance = found == null ? null : found.instance().findings().maintenanceAt();
        Interruption listed = found == null || maintenance == null
                ? null
                : new Interruption(found.instance().id(), Interruption.Kind.MAINTENANCE, now, maintenance);
        return listed == null || (stored != null && listed.repeats(stored)) ? stored : listed;
    }

    /**
     * The termination handler drains some nodes that nobody then terminates. Once such a node is empty it is an ordinary unneeded one. An instance that is
     * terminating under Outrigger's own taint was drained as far as it should be. One that matches by name alone may be an earlier instance of that name.
     */
    private boolean isTakenAwayByOthers(Node node, @Nullable PoolInstance found, List<Pod> pods) {
        if (!node.ready() && now.isAfter(node.readinessSince().plus(PODS_LEAVE_WITHIN))) {
            return false;
        }
        return node.deleted()
                || (found != null
                        && found.instance().state() == Instance.State.TERMINATING
                        && !node.hasTaint(WellKnownTaints.TO_BE_DELETED)
                        && found.instance().withNodeName(null).runs(node))
                || (node.hasRemovalNotice() && !pods.stream().allMatch(Pod::belongsToNode));
    }

    private void expect(String kind, NodeTemplate node) {
        expectedNodes.put(kind, node);
        if (Gpus.resourceIn(node.allocatable()) != null) {
            gpuKinds.add(kind);
        }
    }

    /** Matches by the same keys as {@link Instance#runs}, the most reliable first. */
    private @Nullable PoolInstance instanceOf(Node node) {
        PoolInstance found = node.providerId().isEmpty()
                ? null
                : byProviderId.getOrDefault(
                        Instance.canonical(node.providerId()),
                        byInstanceId.get(Instance.lastSegment(node.providerId())));
        return found != null ? found : byNodeName.get(node.name());
    }

    private StateNode.Condition condition(Node node, @Nullable PoolInstance found, boolean unfinished) {
        if (node.deleted()
                || node.hasTaint(WellKnownTaints.TO_BE_DELETED)
                || (found != null && found.instance().state() == Instance.State.TERMINATING)) {
            return StateNode.Condition.LEAVING;
        }
        boolean usable = node.ready() && node.taints().stream().noneMatch(taints::meansStarting);
        boolean expectsGpu = Gpus.isLabelled(node.labels()) || (found != null && gpuKinds.contains(found.kind()));
        boolean complete = usable
                && !unfinished
                && !node.hasTaint(WellKnownTaints.NOT_READY)
                && !(expectsGpu && Gpus.resourceIn(node.allocatable()) == null && !devices.hasAccelerator(node));
        Duration startUp = (found == null ? settings : groupSettings.apply(found.group()))
                .get(ScaleUpOptions.MAX_NODE_STARTUP_TIME);
        if (now.isBefore(node.created().plus(startUp))
                && (!complete || awaitsDevices(node, found))
                && !node.hasTaint(WellKnownTaints.UNREACHABLE)) {
            return StateNode.Condition.STARTING;
        }
        return usable ? StateNode.Condition.READY : StateNode.Condition.UNREADY;
    }
}
