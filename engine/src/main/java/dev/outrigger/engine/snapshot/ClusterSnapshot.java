package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * The cluster as it will be if the plan so far is carried out: where each pod is, which nodes come and go, and what is
 * left of the PodDisruptionBudgets and of each minimum size. Every method works on the same snapshot, so their commands
 * are possible together. Any change can be tried in a transaction and undone.
 */
public final class ClusterSnapshot {
    private final ClusterState cluster;
    private final Placement placement;
    private final Map<String, NodeInfo> nodes = new HashMap<>();
    private final EvictionBudgets budgets;
    private final MinimumSizes minimums;
    private final DrainSimulator drains;
    private final PendingPods pendingPods;
    private final PlannedNodes plannedNodes;
    private final Bill bill;

    /**
     * Starts from the bound pods, and the pending pods that fit a ready node, since the scheduler is about to bind those. The pods of nodes that go whatever this scan decides are placed next.
     *
     * @param preference all nodes, in the order in which they are tried for a pod
     */
    public ClusterSnapshot(ClusterState cluster, List<StateNode> preference) {
        this.cluster = cluster;
        placement = new Placement(
                cluster.objects(),
                cluster.workloads().deviceClaims(),
                Lists.join(cluster.templates().daemonPods(), cluster.requests().pods()),
                cluster.settings().get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF));
        preference.forEach(this::addNode);
        for (Pod pod : cluster.objects().pods()) {
            NodeInfo node = pod.nodeName() == null || pod.isFinished() ? null : nodes.get(pod.nodeName());
            if (node != null) {
                placement.addBound(placement.podInfo(pod), node);
            }
        }
        budgets = new EvictionBudgets(cluster.workloads());
        minimums = new MinimumSizes(cluster);
        drains = new DrainSimulator(placement, cluster.workloads());
        pendingPods = new PendingPods(cluster, placement, this::nodeInfo);
        pendingPods.placeOnReadyNodes();
        pendingPods.preempt(new Preemption(cluster, placement, this::nodeInfo));
        emptyNodesThatGoAnyway();
        bill = new Bill(cluster);
        plannedNodes = new PlannedNodes(cluster, placement, bill);
    }

    public ClusterState cluster() {
        return cluster;
    }

    public Placement placement() {
        return placement;
    }

    public EvictionBudgets budgets() {
        return budgets;
    }

    public MinimumSizes minimums() {
        return minimums;
    }

    public DrainSimulator drains() {
        return drains;
    }

    public PendingPods pendingPods() {
        return pendingPods;
    }

    public PlannedNodes plannedNodes() {
        return plannedNodes;
    }

    public Bill bill() {
        return bill;
    }

    public NodeInfo nodeInfo(StateNode node) {
        return Objects.requireNonNull(nodes.get(node.name()));
    }

    /** Changes made until the transaction is closed are undone then, unless it was committed. */
    public UndoLog.Transaction begin() {
        return placement.undoLog().begin();
    }

    /** Returns the result of {@code probe}, and undoes its changes. */
    public <T> T dryRun(Supplier<T> probe) {
        return placement.undoLog().dryRun(probe);
    }

    public void setLeaving(StateNode node, boolean leaving) {
        placement.setLeaving(nodeInfo(node), leaving);
    }

    /** Why the PodDisruptionBudgets, Jobs or minimum sizes do not allow the node's removal on top of the plan so far. */
    public List<Reason> limitsOn(StateNode node) {
        List<Reason> reasons = budgets.blockers(node.pods());
        reasons.addAll(minimums.blockers(node, cluster.pool(node.pool())));
        return reasons;
    }

    /** Moves the node's pods and counts its removal, or changes nothing and returns every reason why that fails. */
    public List<Reason> drain(StateNode node) {
        List<Reason> obstacles = limitsOn(node);
        try (UndoLog.Transaction transaction = begin()) {
            obstacles.addAll(drains.tryMoveAllPods(nodeInfo(node)));
            if (transaction.commitIf(obstacles.isEmpty())) {
                countRemoval(node);
            }
        }
        return obstacles;
    }

    /** Counts the node's removal against those limits. Its pods are moved by {@link #drains}. */
    public void countRemoval(StateNode node) {
        NodePool pool = cluster.poolOf(node);
        minimums.remove(node, pool, 1);
        bill.add(cluster.prices().of(node), -1);
        budgets.reserve(node.pods());
        placement.undoLog().onUndo(() -> {
            minimums.remove(node, pool, -1);
            bill.add(cluster.prices().of(node), 1);
            budgets.release(node.pods());
        });
    }

    /** Counts a planned node towards the minimum sizes, so that it can take the place of one that goes. */
    public void countSuccessor(Offering offering) {
        minimums.add(offering, 1);
        placement.undoLog().onUndo(() -> minimums.add(offering, -1));
    }

    private void emptyNodesThatGoAnyway() {
        List<PodInfo> displaced = new ArrayList<>();
        for (StateNode node : cluster.nodes()) {
            if (node.is(StateNode.Condition.LEAVING)
                    && (node.displaced()
                            || node.removal() == null
                            || !node.removal().canBeAborted())) {
                List<PodInfo> stranded = drains.movePodsThatFit(List.of(nodeInfo(node)));
                displaced.addAll(node.displaced() ? stranded : List.of());
            }
        }
        pendingPods.addDisplaced(displaced);
    }

    private void addNode(StateNode stateNode) {
        NodePool pool = cluster.pool(stateNode.pool());
        TemplateNode template =
                pool == null || !stateNode.is(StateNode.Condition.STARTING) ? null : pool.templateOf(stateNode);
        NodeInfo node = placement.addNode(
                stateNode.name(), stateNode.pool(), cluster.templates().specOf(stateNode, template));
        nodes.put(stateNode.name(), node);
        boolean announced = stateNode.node().hasRemovalNotice();
        if (stateNode.is(StateNode.Condition.LEAVING) || announced) {
            placement.setLeaving(node, true);
        }
        boolean usable = stateNode.is(StateNode.Condition.READY) && !(pool != null && pool.isIdleAndUseless(stateNode));
        if ((usable || hasAbortableDrain(stateNode)) && !announced && !stateNode.displaced()) {
            placement.readyNodes().add(node);
        }
        // The daemon pods that a drain has evicted come back if it is aborted, so their room is no reason to abort it.
        TemplateNode withDaemons = pool != null && hasAbortableDrain(stateNode) ? pool.templateOf(stateNode) : template;
        if (withDaemons != null) {
            addMissingDaemonPods(stateNode, withDaemons, node);
        }
    }

    private static boolean hasAbortableDrain(StateNode stateNode) {
        return stateNode.removal() != null
                && stateNode.removal().canBeAborted()
                && stateNode.node().ready();
    }

    private void addMissingDaemonPods(StateNode stateNode, TemplateNode template, NodeInfo node) {
        for (Pod daemonPod : template.daemonPods()) {
            boolean present = stateNode.pods().stream()
                    .anyMatch(pod -> daemonPod.shape().mirror()
                            ? pod.shape().mirror()
                            : pod.namespace().equals(daemonPod.namespace())
                                    && Objects.equals(pod.controller(), daemonPod.controller()));
            if (!present) {
                placement.addBound(placement.podInfo(daemonPod), node);
            }
        }
    }
}
