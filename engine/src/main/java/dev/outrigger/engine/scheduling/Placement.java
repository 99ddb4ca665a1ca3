package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.devices.DeviceClaims;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tracks which pod is on which node, for both scale-up and scale-down. Every change can be undone. */
public final class Placement {
    /** Undoes a move. It is a record because the C1 compiler allocates capturing lambdas through a slow native call. */
    private record UndoMove(
            Placement placement,
            PodInfo pod,
            @Nullable NodeInfo node,
            boolean assumed,
            DeviceAllocator.@Nullable Grant devices)
            implements Runnable {
        @Override
        public void run() {
            placement.relocate(pod, node, assumed, devices);
        }
    }

    private final UndoLog undoLog = new UndoLog();
    private final ResourceIndex resourceIndex;
    private final DeviceAllocator devices;
    private final VolumeFilters volumes;
    private final IdentityHashMap<NodeSpec, Integer> kinds = new IdentityHashMap<>();
    private final List<NodeInfo> nodes = new ArrayList<>();
    private final TopologyTerms terms;
    private final PodInfoFactory podInfos;
    private final ReadyNodes readyNodes = new ReadyNodes(this);
    private final boolean taintsMoveDomains;
    private boolean keepingPreferences;
    private long checks;
    private long unassignments;

    /**
     * Creates a placement with no nodes. {@code expected} lists pods that are not in the cluster but may be added, such
     * as the DaemonSet pods of new nodes.
     */
    public Placement(Cluster cluster, DeviceClaims claims, List<Pod> expected, int expendableBelow) {
        resourceIndex = new ResourceIndex(claims::serve);
        devices = new DeviceAllocator(claims);
        volumes = new VolumeFilters(cluster);
        terms = new TopologyTerms(cluster.all(Namespace.class));
        Pod previous = null;
        for (List<Pod> pods : List.of(cluster.pods(), expected)) {
            for (Pod pod : pods) {
                if (TopologyTerms.hasTerms(pod.shape())
                        && (previous == null || !PodInfoFactory.areReplicas(previous, pod))) {
                    terms.ownFilters(pod);
                    terms.softSpreads(pod);
                    previous = pod;
                }
            }
        }
        podInfos = new PodInfoFactory(terms, volumes, devices, resourceIndex, expendableBelow);
        taintsMoveDomains = terms.domains().stream().anyMatch(TopologyDomains::honorsTaints);
    }

    public UndoLog undoLog() {
        return undoLog;
    }

    /** How often a pod has been checked against a node, as a measure of work. */
    public long checks() {
        return checks;
    }

    public ReadyNodes readyNodes() {
        return readyNodes;
    }

    public PodInfo podInfo(Pod pod) {
        return podInfos.of(pod);
    }

    /** A pod that fits only the nodes of one pool. */
    public PodInfo podInfoInPool(String pool, Pod pod) {
        PodConstraints constraints = podInfo(pod).constraints();
        return new PodInfo(
                pod,
                new PodConstraints(
                        podInfos.nextNumber(),
                        constraints.staticFilters,
                        constraints.resources,
                        List.of(new PoolFilter(pool)),
                        List.of(),
                        constraints.preferences),
                List.of());
    }

    public NodeInfo addNode(String name, @Nullable String pool, NodeSpec spec) {
        NodeInfo node = newNode(name, pool, spec);
        volumes.attachedWithoutAPod(name).forEach(attachment -> node.attachments.put(attachment, 1));
        nodes.add(node);
        accountDomains(node, 1);
        undoLog.onUndo(() -> accountDomains(nodes.remove(nodes.size() - 1), -1));
        return node;
    }

    /**
     * Makes spreads over zones and markets count those of these nodes, although the nodes are not there. Returns what
     * takes that back. No transaction may be open.
     */
    public Runnable expectDomainsOf(List<NodeSpec> specs) {
        List<NodeInfo> possible =
                specs.stream().map(spec -> newNode("", null, spec)).toList();
        List<TopologyDomains> concerned = terms.domains().stream()
                .filter(domains -> domains.topologyKey().contains("/zone")
                        || domains.topologyKey().equals(WellKnownLabels.CAPACITY_TYPE))
                .toList();
        concerned.forEach(domains -> possible.forEach(node -> domains.account(node, 1)));
        return () -> {
            unassignments++;
            concerned.forEach(domains -> possible.forEach(node -> domains.account(node, -1)));
        };
    }

    /** Every node that was added, including those that were removed again. */
    public List<NodeInfo> nodes() {
        return List.copyOf(nodes);
    }

    /** Removes a planned node and unassigns its pods. */
    public void removeNode(NodeInfo node) {
        unassignments++;
        node.pods().forEach(this::unassign);
        accountDomains(node, -1);
        undoLog.onUndo(() -> accountDomains(node, 1));
    }

    /**
     * A leaving node stays in the placement, tainted, because the scheduler counts its topology domain and its pods
     * until it is gone.
     */
    public void setLeaving(NodeInfo node, boolean leaving) {
        unassignments++;
        boolean before = node.leaving;
        retaint(node, leaving);
        undoLog.onUndo(() -> retaint(node, before));
    }

    public boolean fits(PodInfo podInfo, NodeInfo node) {
        return passesStaticFilters(podInfo, node) && failingFilter(podInfo, node) == null;
    }

    /** Runs {@code search} while no running pod fits a node that meets its preferences less well than its own. */
    public void keepingPreferences(Runnable search) {
        keepingPreferences = true;
        try {
            search.run();
        } finally {
            keepingPreferences = false;
        }
    }

    /** Checks only labels, taints and resources. Placing more pods cannot make a pod pass that fails here. */
    public boolean passesStaticFilters(PodInfo podInfo, NodeInfo node) {
        checks++;
        return podInfo.constraints().resources.allows(podInfo, node)
                && podInfo.constraints().staticFilters.admits(podInfo, node);
    }

    /** Every reason why the pod does not fit the node. */
    public List<String> filterFailures(PodInfo podInfo, NodeInfo node) {
        return podInfo.constraints()
                .allFilters()
                .filter(filter -> !filter.allows(podInfo, node))
                .map(filter -> filter.failure(podInfo, node))
                .distinct()
                .toList();
    }

    /** Records a pod that is on the node, or will be regardless of the plan. */
    public void addBound(PodInfo podInfo, NodeInfo node) {
        if (podInfo.home == null && podInfo.pod().nodeName() != null) {
            podInfo.home = node;
        }
        move(podInfo, node, false);
    }

    /** Plans a pod onto a node. The caller must have checked that it {@link #fits}. */
    public void assume(PodInfo podInfo, NodeInfo node) {
        move(podInfo, node, true);
    }

    /** Plans a pod onto the first of these nodes that it fits. Returns false if it fits none. */
    public boolean assumeOnAny(PodInfo podInfo, Collection<NodeInfo> nodes) {
        for (NodeInfo node : nodes) {
            if (fits(podInfo, node)) {
                assume(podInfo, node);
                return true;
            }
        }
        return false;
    }

    public void unassign(PodInfo podInfo) {
        unassignments++;
        move(podInfo, null, false);
    }

    /** If a later change broke the affinity or spread constraint of an assumed pod, returns which constraint. */
    public Optional<String> invalidatedAssumption() {
        for (TopologyFilter filter : terms.topologyFilters()) {
            if (!filter.assumptionsHold()) {
                return Optional.of(filter.summary());
            }
        }
        return Optional.empty();
    }

    /** Stops checking the constraints that are already broken, so that they do not fail later steps. */
    public void ignoreInvalidatedAssumptions() {
        terms.topologyFilters().stream()
                .filter(filter -> !filter.assumptionsHold())
                .forEach(TopologyFilter::ignore);
    }

    /** Increases with every change, other than a rollback, after which a node may take a pod that it has rejected. */
    long unassignments() {
        return unassignments;
    }

    @Nullable
    Filter failingFilter(PodInfo podInfo, NodeInfo node) {
        List<Filter> filters = podInfo.constraints().filters;
        for (int index = 0; index < filters.size(); index++) {
            checks++;
            if (!filters.get(index).allows(podInfo, node)) {
                return filters.get(index);
            }
        }
        PreferenceFilter preferences = podInfo.constraints().preferences;
        return keepingPreferences && !preferences.allows(podInfo, node) ? preferences : null;
    }

    private NodeInfo newNode(String name, @Nullable String pool, NodeSpec spec) {
        return new NodeInfo(
                name,
                pool,
                spec,
                kinds.computeIfAbsent(spec, unused -> kinds.size()),
                resourceIndex,
                devices.slotsOf(spec));
    }

    private void move(PodInfo podInfo, @Nullable NodeInfo to, boolean assumed) {
        NodeInfo from = podInfo.node;
        boolean wasAssumed = podInfo.assumed;
        DeviceAllocator.Grant held = podInfo.devices;
        relocate(podInfo, to, assumed, null);
        if (undoLog.current() != 0) {
            undoLog.onUndo(new UndoMove(this, podInfo, from, wasAssumed, held));
        }
    }

    private void relocate(
            PodInfo podInfo, @Nullable NodeInfo to, boolean assumed, DeviceAllocator.@Nullable Grant held) {
        if (podInfo.node != null) {
            account(podInfo, podInfo.node, -1);
            podInfo.node.remove(podInfo);
        }
        podInfo.node = to;
        podInfo.assumed = assumed;
        podInfo.devices = held;
        if (to != null) {
            to.add(podInfo);
            to.lastTransaction = undoLog.current();
            account(podInfo, to, 1);
        }
    }

    private static void account(PodInfo podInfo, NodeInfo node, int change) {
        PodConstraints constraints = podInfo.constraints();
        constraints.resources.account(podInfo, node, change);
        for (int index = 0; index < constraints.filters.size(); index++) {
            constraints.filters.get(index).account(podInfo, node, change);
        }
        for (int index = 0; index < constraints.memberOf.size(); index++) {
            constraints.memberOf.get(index).account(podInfo, node, change);
        }
    }

    private void accountDomains(NodeInfo node, int change) {
        for (TopologyDomains domains : terms.domains()) {
            domains.account(node, change);
        }
    }

    private void retaint(NodeInfo node, boolean leaving) {
        accountSpread(node, -1);
        node.leaving = leaving;
        readyNodes.update(node);
        accountSpread(node, 1);
    }

    private void accountSpread(NodeInfo node, int change) {
        if (taintsMoveDomains) {
            accountDomains(node, change);
            node.pods()
                    .forEach(podInfo ->
                            podInfo.constraints().memberOf.forEach(set -> set.account(podInfo, node, change)));
        }
    }
}
