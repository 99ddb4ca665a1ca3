package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Sets a PreferNoSchedule taint on unneeded and steered nodes and, during a drain, on the nodes that hold headroom. */
final class SoftTaints {
    private SoftTaints() {}

    /**
     * The scheduler knows nothing of headroom and favours empty nodes. Evicted pods would use the headroom, which would
     * abort the drain.
     */
    static void taintHeadroomNodes(ExecutionContext context) {
        Set<String> withHeadroom = headroomNodes(context);
        context.plan().nodes().stream()
                .map(NodeDecision::node)
                .filter(node -> withHeadroom.contains(node.name()) && isUnmarked(node))
                .forEach(node -> taint(context, node));
    }

    /**
     * Taints the unneeded nodes and untaints the rest. New pods would otherwise keep restarting the timers of unneeded
     * nodes.
     */
    static void update(ExecutionContext context) {
        Set<String> withHeadroom = headroomNodes(context);
        Settings settings = context.settings();
        int most = !context.may(Permission.EXECUTE_REMOVALS)
                ? 0
                : settings.get(ScaleDownOptions.MAX_BULK_SOFT_TAINT_COUNT);
        List<Node> toTaint = new ArrayList<>();
        for (NodeDecision decision : context.plan().nodes()) {
            boolean wanted = most > 0
                    && (decision.verdict() == NodeDecision.Verdict.UNNEEDED
                            || context.plan()
                                    .steered()
                                    .tainted()
                                    .contains(decision.node().name()))
                    && decision.group() != null
                    && context.listed(decision.group())
                            .filter(NodeGroup::isAdviceOnly)
                            .isEmpty();
            if (wanted && isUnmarked(decision.node())) {
                toTaint.add(decision.node());
            } else if (!wanted
                    && !withHeadroom.contains(decision.node().name())
                    && isCandidate(decision.node(), settings)) {
                Marks.edit(
                        context.api(),
                        decision.node().name(),
                        node -> isCandidate(node, settings) ? Marks.undo(node, settings) : Optional.empty(),
                        context.timeLimit());
            }
        }
        Duration stopAt = context.deadline().remaining().minus(settings.get(ScaleDownOptions.MAX_BULK_SOFT_TAINT_TIME));
        toTaint.stream()
                .limit(most)
                .takeWhile(unused -> context.deadline().remaining().compareTo(stopAt) > 0)
                .forEach(node -> taint(context, node));
    }

    private static Set<String> headroomNodes(ExecutionContext context) {
        boolean draining = context.writer().state().removals().stream()
                .anyMatch(removal -> removal.node() != null && !removal.policy().isEmptyOnly());
        return draining && context.may(Permission.EXECUTE_REMOVALS)
                ? context.plan().headroomNodes()
                : Set.of();
    }

    private static void taint(ExecutionContext context, Node cached) {
        Settings settings = context.settings();
        Marks.edit(
                context.api(),
                cached.name(),
                node -> isUnmarked(node)
                        ? Optional.of(Marks.put(Mark.candidate(settings, context.now()), node, settings))
                        : Optional.empty(),
                context.timeLimit());
    }

    private static boolean isUnmarked(Node node) {
        return !node.annotations().has(Annotations.MARK) && !node.hasTaint(WellKnownTaints.DELETION_CANDIDATE);
    }

    private static boolean isCandidate(Node node, Settings settings) {
        return Marks.isIn(node, Mark.Phase.CANDIDATE, settings);
    }
}
