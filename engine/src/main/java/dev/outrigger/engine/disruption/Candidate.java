package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.Removal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/**
 * A node, evaluated without regard to other nodes. Every node has a candidate, so that every node gets a verdict.
 *
 * @param empty the node has no pod to evict or to wait for
 * @param nodeBlockers why the node cannot be removed, regardless of its pods
 * @param podBlockers why its pods prevent its removal
 */
public record Candidate(
        StateNode stateNode,
        Utilization utilization,
        boolean empty,
        List<Reason> nodeBlockers,
        List<Reason> podBlockers) {
    public String name() {
        return stateNode.name();
    }

    public boolean isUnready() {
        return stateNode.is(StateNode.Condition.UNREADY);
    }

    public boolean isLeaving() {
        return stateNode.is(StateNode.Condition.LEAVING);
    }

    /** Whether the node and its pods allow a drain, however full the node is. */
    public boolean isDrainable() {
        return nodeBlockers.isEmpty() && podBlockers.isEmpty();
    }

    /** Whether the node is unneeded, provided that its pods fit elsewhere and the limits allow its removal. */
    public boolean mayBeUnneeded() {
        return isDrainable() && utilization.isBelowThreshold();
    }

    public List<Reason> drainBlockers() {
        return Lists.join(nodeBlockers, podBlockers);
    }

    /** Every reason why {@link #mayBeUnneeded} is false. */
    public List<Reason> blockers() {
        return utilization.isBelowThreshold()
                ? drainBlockers()
                : Lists.join(
                        nodeBlockers, List.of(NodeUtilization.tooHigh(utilization, stateNode.node())), podBlockers);
    }

    /** Starts a removal of the node, which must be in a pool. */
    public Removal removal(DrainPolicy policy, Instant now) {
        return Removal.start(
                Objects.requireNonNull(stateNode.pool()),
                Objects.requireNonNull(stateNode.instance()).id(),
                stateNode.ref(),
                policy,
                now);
    }

    /** The key includes the threshold, so that a change of it restarts the timer. */
    String timerKey() {
        return Digest.of(name() + "/" + stateNode.node().uid() + "/" + utilization.threshold());
    }
}
