package dev.outrigger.engine.act;

import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.port.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.Removal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Deals with marks of ours that have no removal behind them, as after a lost state document or a late patch. */
final class StrayMarks {
    private final Shift shift;

    StrayMarks(Shift shift) {
        this.shift = shift;
    }

    List<Node> find() {
        Set<String> reserved = shift.logbook().state().removals().stream()
                .map(Removal::node)
                .filter(Objects::nonNull)
                .map(Removal.Victim::uid)
                .collect(Collectors.toSet());
        return shift.cluster().nodes().stream()
                .filter(node -> !reserved.contains(node.uid())
                        && (isIn(node, Mark.Phase.DRAINING) || isIn(node, Mark.Phase.TERMINATING)))
                .toList();
    }

    void resolve(Node cached) {
        if (isIn(cached, Mark.Phase.TERMINATING)) {
            adopt(cached);
            return;
        }
        Marks.edit(
                        shift.api(),
                        cached.name(),
                        node -> isIn(node, Mark.Phase.DRAINING) ? Marks.undo(node, shift.settings()) : Optional.empty(),
                        shift.time())
                .ifPresent(outcome -> shift.logbook()
                        .note(
                                outcome instanceof Outcome.Accepted ? Action.Kind.MARK_UNDONE : Action.Kind.POSTPONED,
                                "",
                                cached.name(),
                                1,
                                outcome instanceof Outcome.Accepted
                                        ? "untainted, as no removal was under way"
                                        : "a taint with no removal behind it could not be taken off: "
                                                + outcome.message()));
    }

    /** The cloud may have been called, so the node is not given back: the removal is taken up again, and settles first. */
    private void adopt(Node cached) {
        for (NodeGroup group : shift.listing().groups()) {
            for (Instance instance : group.instances()) {
                boolean unfinished =
                        instance.countsTowardsTarget() || shift.cloud().leavesNodeObjects();
                if (unfinished
                        && instance.runs(cached)
                        && shift.api()
                                .node(cached.name(), shift.deadline())
                                .filter(live -> live.node().uid().equals(cached.uid())
                                        && isIn(live.node(), Mark.Phase.TERMINATING))
                                .isPresent()) {
                    shift.logbook()
                            .update(Removal.start(
                                            group.name(),
                                            instance.id(),
                                            new Removal.Victim(cached.name(), cached.uid()),
                                            Removal.Cause.RECOVERED,
                                            shift.now())
                                    .enter(Removal.Phase.TERMINATING, shift.now())
                                    .asUncertain());
                }
            }
        }
        boolean machineGone = shift.listing().unreadable().isEmpty()
                && shift.listing().groups().stream()
                        .flatMap(group -> group.instances().stream())
                        .noneMatch(instance -> instance.runs(cached));
        if (machineGone && !cached.ready() && shift.cloud().leavesNodeObjects() && !shift.standsDown()) {
            shift.api().deleteNode(cached, shift.time().forEffect());
        }
    }

    private boolean isIn(Node node, Mark.Phase phase) {
        return Mark.on(node, shift.settings())
                .filter(mark -> mark.phase() == phase)
                .isPresent();
    }
}
