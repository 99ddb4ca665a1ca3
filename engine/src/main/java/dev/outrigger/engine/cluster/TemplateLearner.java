package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.PoolMemory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Learns from a group's nodes what its next node will be, and decides how much of that to store. */
final class TemplateLearner {
    /** Nodes that registered this far apart come from different launches. */
    private static final Duration BETWEEN_LAUNCHES = Duration.ofMinutes(10);

    private final TransientTaints transientTaints;
    private final DaemonPods daemons;
    private final ImpliedLabels implied;
    private final LocalStores localStores;
    private final Map<String, Resources> attachLimits;

    TemplateLearner(
            Cluster cluster,
            TransientTaints transientTaints,
            DaemonPods daemons,
            ImpliedLabels implied,
            Map<String, Resources> attachLimits) {
        this.transientTaints = transientTaints;
        this.daemons = daemons;
        this.implied = implied;
        this.attachLimits = attachLimits;
        localStores = new LocalStores(cluster);
    }

    /** Updates the learned template from the current nodes. */
    PoolMemory.Learned learn(NodeGroup group, List<StateNode> nodes, PoolMemory.@Nullable Learned before, Instant now) {
        boolean changed = before != null
                && !before.templateVersion().equals(group.templateVersion())
                && !before.templateVersion().equals(NodeGroup.UNKNOWN_VERSION);
        PoolMemory.Learned last = before == null || changed
                ? PoolMemory.Learned.nothing(
                        group.templateVersion(),
                        changed ? now : Instant.EPOCH,
                        before == null ? null : before.expected(),
                        now)
                : before;
        List<StateNode> samples = samples(nodes, last);
        NodeTemplate expected = group.template() != null ? group.template() : last.expected();
        if (samples.isEmpty()) {
            List<Node> anyNodes = nodes.stream()
                    .map(StateNode::node)
                    .filter(node -> node.allocatable().cpu() > 0)
                    .toList();
            return last.expecting(
                    group.templateVersion(),
                    expected == null && !anyNodes.isEmpty() ? commonShape(anyNodes) : expected);
        }
        List<Node> all = samples.stream()
                .map(StateNode::node)
                .sorted(Comparator.comparing(Node::created).reversed())
                .toList();
        List<Node> current = withoutSuperseded(all);
        Node newest = all.get(0);
        NodeTemplate seen = current.size() == all.size()
                ? commonShape(all)
                : commonShape(current).withTaints(commonShape(all).taints());
        if (group.template() == null && !group.hasUnknownHolds()) {
            expected = expected == null ? seen : ExpectedShape.best(expected, seen);
        }
        // A node that is cordoned may have joined so, and is no sign that the group launches good nodes again.
        Node newestUsable =
                all.stream().filter(node -> !node.cordoned()).findFirst().orElse(newest);
        NodeTemplate template =
                expected == null ? seen : ExpectedShape.restore(seen, expected, ClusterTotals.shapeOf(newestUsable));
        List<Node> setUp =
                current.stream().filter(node -> !StateNode.maySetUp(node, now)).toList();
        return new PoolMemory.Learned(
                group.templateVersion(),
                last.since(),
                template,
                total(daemons.staticPodsOf(samples)),
                NodeVariants.of(current, template.labels(), implied),
                setUp.isEmpty() || !localStores.areVisible() ? last.localStores() : localStores.commonTo(setUp),
                expected,
                last.template() == null ? now : Collections.max(List.of(last.confirmedAt(), newest.created())));
    }

    /** The ready nodes of the current launch template. */
    static List<StateNode> samples(List<StateNode> nodes, PoolMemory.Learned learned) {
        return nodes.stream()
                .filter(stateNode -> stateNode.is(StateNode.Condition.READY)
                        && !stateNode.node().created().isBefore(learned.since()))
                .toList();
    }

    /**
     * The learned template to store for when the group has no nodes. It keeps a taint only if the provider declares it or
     * a node was seen to start with it. Otherwise a taint that someone put on the last node would stop the group from ever
     * scaling up again.
     */
    PoolMemory.Learned toKeep(
            PoolMemory.Learned learned, PoolMemory.@Nullable Learned before, List<StateNode> nodes, Instant now) {
        NodeTemplate seen = learned.template();
        NodeTemplate expected = learned.expected();
        if (seen == null || expected == null) {
            return learned;
        }
        Set<Taint> initial = new HashSet<>(transientTaints.permanent(expected.taints()));
        if (before != null && before.template() != null) {
            initial.addAll(before.template().taints());
        }
        // A node that an earlier scan learned from is skipped, because any new taint on it was added after it started.
        Instant young = Collections.max(List.of(
                now.minus(Cadence.LONGEST_GAP),
                before == null || before.template() == null ? Instant.MIN : before.confirmedAt()));
        nodes.stream()
                .filter(stateNode -> stateNode.node().created().isAfter(young))
                .forEach(stateNode -> initial.addAll(
                        transientTaints.permanent(stateNode.node().taints())));
        return learned.withTemplate(
                seen.withTaints(seen.taints().stream().filter(initial::contains).toList()));
    }

    NodeTemplate commonShape(List<Node> nodes) {
        return CommonShape.of(nodes, transientTaints, attachLimits);
    }

    /**
     * Leaves out the older nodes once the group has moved on: its two or more newest nodes agree in size and labels, came
     * from a later launch, and no older node is like them. Not every provider reports such a change as a new version.
     */
    private List<Node> withoutSuperseded(List<Node> newestFirst) {
        if (newestFirst.size() < 3) {
            return newestFirst;
        }
        Node newest = newestFirst.get(0);
        Labels agreed = implied.withoutZone(newest.labels())
                .filter((key, value) -> !key.equals(WellKnownLabels.FAULT_DOMAIN)
                        && newestFirst.get(1).labels().has(key, value));
        Predicate<Node> isAlike =
                node -> ExpectedShape.haveOneSize(node, newest) && node.labels().containsAll(agreed);
        List<Node> latest = newestFirst.stream().takeWhile(isAlike).toList();
        List<Node> older = newestFirst.subList(latest.size(), newestFirst.size());
        boolean movedOn = latest.size() > 1
                && !older.isEmpty()
                && older.get(0)
                        .created()
                        .plus(BETWEEN_LAUNCHES)
                        .isBefore(latest.get(latest.size() - 1).created())
                && older.stream().noneMatch(isAlike);
        return movedOn ? latest : newestFirst;
    }

    private static Resources total(List<Pod> pods) {
        return pods.stream()
                .map(pod -> pod.shape().requests().with(Resources.PODS, 1))
                .reduce(Resources.NONE, Resources::plus);
    }
}
