package dev.outrigger.engine.act;

import dev.outrigger.engine.fleet.Bounds;
import dev.outrigger.engine.group.Hold;
import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.port.LiveNode;
import dev.outrigger.engine.port.NodeEdit;
import dev.outrigger.engine.port.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the one call that cannot be taken back, or repeated without thought. */
final class Terminator {
    private final Shift shift;
    private final Logbook logbook;
    private final Map<String, Integer> endedByGroup = new HashMap<>();

    Terminator(Shift shift) {
        this.shift = shift;
        this.logbook = shift.logbook();
    }

    /** {@code live} is the node as the drain last saw it, so that any change since then refuses the patch. */
    Step terminate(Removal removal, @Nullable LiveNode live) {
        if (hasUnconfirmedChange(removal)) {
            return Step.WAIT;
        }
        NodeGroup group = shift.cloud().read(removal.group(), shift.deadline());
        Instance instance = group.instance(removal.instanceId())
                .filter(Instance::countsTowardsTarget)
                .orElse(null);
        if (instance == null) {
            return Step.WAIT;
        }
        Optional<String> objection = objection(removal, group, instance, live);
        if (objection.isPresent()) {
            return new Step.GiveUp(objection.get());
        }

        shift.time().forEffect();
        Removal terminating = logbook.update(removal.enter(Removal.Phase.TERMINATING, shift.now()));
        logbook.editGroup(group.name(), draft -> draft.raisedTo = 0);
        logbook.save();
        Deadline deadline;
        try {
            Outcome marked = live == null
                    ? Outcome.ACCEPTED
                    : shift.api()
                            .edit(
                                    live,
                                    inPhase(live.node(), Mark.Phase.TERMINATING).orElseThrow(),
                                    shift.time().forEffect());
            if (!(marked instanceof Outcome.Accepted)) {
                logbook.update(removal);
                logbook.note(
                        Action.Kind.POSTPONED,
                        removal,
                        "the node could not be marked as terminating: " + marked.message());
                return Step.WAIT;
            }
            deadline = shift.time().forEffect();
        } catch (TimeLimit.Reached beforeTheCall) {
            logbook.update(removal);
            throw beforeTheCall;
        }
        return conclude(
                logbook.noteDenial(shift.cloud().terminate(group, instance, deadline)),
                removal,
                terminating.enter(Removal.Phase.TERMINATING, shift.now()));
    }

    private Step conclude(Outcome outcome, Removal before, Removal terminating) {
        if (outcome instanceof Outcome.Accepted) {
            logbook.update(terminating.enter(Removal.Phase.ENDING, shift.now()));
            endedByGroup.merge(before.group(), 1, Integer::sum);
            if (before.node() != null) {
                logbook.editGroup(before.group(), draft -> draft.lastRemoval = shift.now());
            }
            logbook.note(
                    before.node() == null ? Action.Kind.UNREGISTERED_TERMINATED : Action.Kind.TERMINATED,
                    before,
                    "machine " + before.instanceId() + " is being ended");
            return Step.DONE;
        }
        if (!(outcome instanceof Outcome.Refused refused) || before.uncertain()) {
            logbook.update(terminating.asUncertain());
            logbook.note(
                    Action.Kind.TERMINATION_FAILED,
                    before,
                    "machine " + before.instanceId() + " may be ending, so the node stays tainted while that settles: "
                            + outcome.message());
            return Step.WAIT;
        }
        logbook.update(before);
        if (!refused.passing()) {
            logbook.note(Action.Kind.TERMINATION_FAILED, before, "refused: " + refused.message());
            return new Step.GiveUp(
                    "the cloud refused to end machine " + before.instanceId() + ": " + refused.message());
        }
        logbook.note(Action.Kind.POSTPONED, before, "refused for now: " + refused.message());
        if (before.node() != null) {
            Marks.edit(shift.api(), before.node().name(), node -> inPhase(node, Mark.Phase.DRAINING), shift.time());
        }
        return Step.WAIT;
    }

    private boolean hasUnconfirmedChange(Removal removal) {
        State state = logbook.state();
        return state.resizes().stream().anyMatch(resize -> resize.group().equals(removal.group()))
                || state.removals().stream()
                        .anyMatch(other -> other.group().equals(removal.group())
                                && !other.instanceId().equals(removal.instanceId())
                                && other.phase() == Removal.Phase.TERMINATING
                                && other.isSettling(shift.now()));
    }

    private Optional<String> objection(Removal removal, NodeGroup group, Instance instance, @Nullable LiveNode live) {
        NodeGroup listed = shift.listed(group.name()).orElseThrow();
        Bounds bounds = Bounds.of(group, shift.settings(), shift.plan().now());
        // A read may not show the machines that this very scan has ended.
        int target = Math.min(group.target(), listed.target() - endedByGroup.getOrDefault(group.name(), 0));
        if (target <= bounds.min()) {
            return Optional.of("group " + group.name() + " has reached its minimum of " + bounds.min());
        }
        if (removal.cause().isScheduled() && removal.canBeUndone() && target <= bounds.max()) {
            return Optional.of("group " + group.name() + " is already within its window's maximum of " + bounds.max());
        }
        Optional<String> hold = group.holds().stream()
                .filter(candidate -> candidate.scope() != Hold.Scope.GROWTH)
                .map(Hold::message)
                .findFirst();
        if (hold.isPresent()) {
            return hold;
        }
        if (live != null) {
            return instance.runs(live.node())
                    ? Optional.empty()
                    : Optional.of("the node no longer runs on machine " + instance.id());
        }
        return shift.api().nodes(shift.deadline()).stream()
                .filter(instance::runs)
                .findFirst()
                .map(node -> "it has registered after all, as node " + node.name());
    }

    private Optional<NodeEdit> inPhase(Node node, Mark.Phase phase) {
        return Mark.on(node, shift.settings()).map(mark -> Marks.put(mark.in(phase), node, shift.settings()));
    }
}
