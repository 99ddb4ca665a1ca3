package dev.outrigger.engine.act;

import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.plan.NodeDecision;
import dev.outrigger.engine.settings.ScaleDownOptions;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks the scheduler to prefer other nodes to the unneeded ones, so that new pods do not keep restarting their timers. */
final class SoftTaints {
    private SoftTaints() {}

    static void update(Shift shift) {
        Settings settings = shift.settings();
        int most = shift.standsDown() ? 0 : settings.get(ScaleDownOptions.MAX_BULK_SOFT_TAINT_COUNT);
        List<Node> toTaint = new ArrayList<>();
        for (NodeDecision decision : shift.plan().nodes()) {
            boolean wanted = most > 0
                    && decision.verdict() == NodeDecision.Verdict.UNNEEDED
                    && decision.group() != null
                    && shift.listed(decision.group())
                            .filter(NodeGroup::isAdviceOnly)
                            .isEmpty();
            if (wanted && isUnmarked(decision.node())) {
                toTaint.add(decision.node());
            } else if (!wanted && isCandidate(decision.node(), settings)) {
                Marks.edit(
                        shift.api(),
                        decision.node().name(),
                        node -> isCandidate(node, settings) ? Marks.undo(node, settings) : Optional.empty(),
                        shift.time());
            }
        }
        Duration stopAt = shift.deadline().remaining().minus(settings.get(ScaleDownOptions.MAX_BULK_SOFT_TAINT_TIME));
        toTaint.stream()
                .limit(most)
                .takeWhile(unused -> shift.deadline().remaining().compareTo(stopAt) > 0)
                .forEach(cached -> Marks.edit(
                        shift.api(),
                        cached.name(),
                        node -> isUnmarked(node)
                                ? Optional.of(Marks.put(Mark.candidate(settings, shift.now()), node, settings))
                                : Optional.empty(),
                        shift.time()));
    }

    private static boolean isUnmarked(Node node) {
        return !node.annotations().has(Annotations.MARK) && !node.hasTaint(WellKnownTaints.DELETION_CANDIDATE);
    }

    private static boolean isCandidate(Node node, Settings settings) {
        return Mark.on(node, settings)
                .filter(mark -> mark.phase() == Mark.Phase.CANDIDATE)
                .isPresent();
    }
}
