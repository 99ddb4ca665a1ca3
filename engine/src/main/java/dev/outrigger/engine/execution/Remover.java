package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.cluster.Workloads;
import dev.outrigger.engine.config.DrainOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.snapshot.EvictionBudgets;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.NodeRef;
import dev.outrigger.engine.state.Removal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Advances a removal as far as it can go now: taint, check again, evict, wait, terminate, confirm. Or it aborts the
 * drain and untaints the node.
 */
final class Remover {
    private static final Duration LONGEST_DRAIN_BACKOFF = Duration.ofHours(2);
    /** For a drain that has evicted pods and would likely fail in the same way again. */
    private static final Duration FIRST_REPEAT_BACKOFF = Duration.ofHours(6);

    private static final Duration LONGEST_REPEAT_BACKOFF = Duration.ofDays(4);

    /** For such a drain in a replacement. It ends early if the load changes. */
    private static final Duration FIRST_REPLACEMENT_BACKOFF = Duration.ofDays(2);

    /** For such a drain in a roll, whose node must go in the end. */
    private static final Duration FIRST_ROLL_BACKOFF = Duration.ofHours(1);

    /** An instance that still runs this long after an unanswered call was not terminated by it. */
    private static final Duration LONGEST_UNCERTAINTY = Duration.ofHours(1);

    private final ExecutionContext context;
    private final StateWriter writer;
    private final Terminator terminator;
    private @Nullable Workloads workloads;
    private @Nullable EvictionBudgets budgets;

    Remover(ExecutionContext context, ScaleInProtection protection) {
        this.context = context;
        this.writer = context.writer();
        this.terminator = new Terminator(context, protection);
    }

    /** Does no more than taint the node. Whatever stops that is left for {@link #advance} to find. */
    void taintOnly(Removal removal) {
        if (!context.plan().stopped().containsKey(removal.instanceId())
                && context.may(Permission.EXECUTE_REMOVALS)
                && context.may(Permission.DISRUPT)) {
            taint(removal, Objects.requireNonNull(removal.node()));
        }
    }

    void advance(Removal removal) {
        Step step = next(removal);
        Removal latest = writer.state().removals().stream()
                .filter(open -> open.instanceId().equals(removal.instanceId()))
                .findFirst()
                .orElse(null);
        if (latest == null) {
            return;
        }
        if (step instanceof Step.Abort abort && mustStayTainted(latest)) {
            writer.logAction(
                    Action.Kind.POSTPONED,
                    latest,
                    "its instance may be terminating, so the node stays tainted although " + abort.why());
        } else if (step instanceof Step.Abort abort) {
            abortDrain(latest, abort);
        } else if (mayAbortOnDeadline(latest)
                && context.now()
                        .isAfter(latest.progress()
                                .deadline()
                                .plus(hasFailedRead(latest) ? LONGEST_UNCERTAINTY : Duration.ZERO))) {
            abortDrain(
                    latest,
                    new Step.Abort("the removal did not finish by its deadline, "
                            + latest.progress().deadline()));
        }
    }

    /**
     * Whether a termination may still take effect on the node. An instance that never registered has no taint to keep.
     */
    private boolean mustStayTainted(Removal removal) {
        return !removal.canBeAborted()
                && removal.node() != null
                && context.now().isBefore(removal.since().plus(LONGEST_UNCERTAINTY));
    }

    /** A failed read is no reason to abort a removal, so the caller extends the deadline. */
    private boolean hasFailedRead(Removal removal) {
        return !context.cluster().gaps().isEmpty()
                || context.listing().unreadable().containsKey(removal.pool())
                || context.listed(removal.pool())
                        .filter(NodeGroup::hasUnknownHolds)
                        .isPresent();
    }

    private boolean mayAbortOnDeadline(Removal removal) {
        return removal.canBeAborted() || context.now().isAfter(removal.since().plus(LONGEST_UNCERTAINTY));
    }

    private Step next(Removal removal) {
        List<Reason> stopped = context.plan().stopped().get(removal.instanceId());
        if (stopped != null && removal.canBeAborted()) {
            return Step.Abort.because(stopped);
        }
        if (context.listing().unreadable().containsKey(removal.pool())) {
            return Step.WAIT;
        }
        Optional<Instance> instance =
                context.listed(removal.pool()).flatMap(group -> group.instance(removal.instanceId()));
        boolean ofNodePool =
                context.listed(removal.pool()).filter(NodeGroup::isNodePool).isPresent();
        // A terminated instance of a node pool stays listed, so one that is missing may well be running.
        if (ofNodePool
                && instance.isEmpty()
                && nodeOf(removal)
                        .filter(node -> node.ready() || removal.phase() != Removal.Phase.SHUTTING_DOWN)
                        .isPresent()) {
            return Step.WAIT;
        }
        boolean interrupted = removal.policy().isInterrupted() && removal.canBeAborted();
        // An interrupted instance may leave its group while its pods still run, and those are evicted all the same.
        boolean stillRuns = interrupted && nodeOf(removal).filter(Node::ready).isPresent();
        if (instance.filter(Instance::countsTowardsTarget).isEmpty() && !stillRuns) {
            return removal.canBeAborted() && !interrupted
                    ? new Step.Abort("someone else is terminating its instance, or has taken it out of the group")
                    : confirm(
                            removal,
                            ofNodePool ? nodeOf(removal).filter(Node::ready).isEmpty() : instance.isEmpty());
        }
        if (removal.awaitsCloud(context.now())
                || !context.may(Permission.EXECUTE_REMOVALS)
                || !context.may(Permission.DISRUPT)
                || hasFailedRead(removal)) {
            return Step.WAIT;
        }
        if (stopped != null) {
            return Step.Abort.because(stopped);
        }
        // The consistency delay is over and the instance still runs. It is unknown whether the last call reached the
        // cloud.
        Removal current = removal.hasCalledCloud() ? writer.update(removal.asUncertain()) : removal;
        return current.node() == null ? terminator.terminate(current, null, List.of()) : drain(current, current.node());
    }

    private Step drain(Removal removal, NodeRef nodeRef) {
        Settings settings = context.settings();
        LiveNode live = context.api()
                .node(nodeRef.name(), context.deadline())
                .filter(found -> found.node().uid().equals(nodeRef.uid()))
                .orElse(null);
        if (live == null) {
            // If the instance is still running, it now has no node, and is later terminated as unregistered.
            writer.close(removal);
            writer.logAction(Action.Kind.REMOVAL_ABANDONED, removal, "the Node object is gone");
            return Step.DONE;
        }
        Node node = live.node();
        Optional<Mark> mark = Mark.on(node, settings)
                .filter(own -> own.phase() != Mark.Phase.CANDIDATE
                        && node.taints().stream().anyMatch(own::owns));
        if (mark.isEmpty()) {
            Step tainted = taint(removal, nodeRef);
            return tainted instanceof Step.Done
                    ? drain(removal.enter(Removal.Phase.DRAINING, context.now()), nodeRef)
                    : tainted;
        }
        Removal marked = removal.phase() == Removal.Phase.TAINTING
                ? writer.update(removal.enter(Removal.Phase.DRAINING, context.now()))
                : removal;
        if (workloads == null || budgets == null) {
            workloads = new Workloads(context.cluster(), settings, context.now());
            budgets = new EvictionBudgets(workloads);
        }
        // The mark's time is from before its patch, which may have been slow. The phase began when the taint was
        // confirmed.
        Duration delay = settings.get(DrainOptions.NODE_DELETE_DELAY_AFTER_TAINT);
        Instant tainted = marked.phase() == Removal.Phase.DRAINING
                ? marked.since()
                : mark.get().since();
        Drain drain = new Drain(context, workloads, budgets, marked, node);
        Step step = drain.advance(delay.isZero() || !context.now().isBefore(tainted.plus(delay)));
        if (!(step instanceof Step.Done || step instanceof Step.TerminateWithoutEviction)) {
            return step;
        }
        if (!removal.policy().isInterrupted()) {
            return terminator.terminate(drain.removal(), live, drain.lastSeen());
        }
        // The cloud ends an interrupted instance by itself, so its node stays tainted even if Outrigger may not.
        Backoff denial = writer.state().pool(removal.pool()).terminationDenial();
        if (context.listed(removal.pool()).isPresent() && (denial == null || !denial.isRunningAt(context.now()))) {
            terminator.terminate(drain.removal(), live, drain.lastSeen());
        }
        return Step.WAIT;
    }

    /** Returns Done once a new removal has tainted its node. */
    private Step taint(Removal removal, NodeRef nodeRef) {
        Settings settings = context.settings();
        if (removal.phase() != Removal.Phase.TAINTING && removal.canBeAborted()) {
            return new Step.Abort("someone removed Outrigger's taint from the node");
        }
        Step permitted = removal.phase() == Removal.Phase.TAINTING
                        && !removal.policy().isEmptyOnly()
                        && !removal.policy().isInterrupted()
                ? terminator.checkCloudPermission(removal)
                : Step.DONE;
        if (!(permitted instanceof Step.Done)) {
            return permitted;
        }
        Optional<Outcome> outcome = Marks.edit(
                context.api(),
                nodeRef.name(),
                node -> Optional.of(node)
                        .filter(same -> same.uid().equals(nodeRef.uid())
                                && !same.hasTaint(WellKnownTaints.TO_BE_DELETED)
                                && !Mark.isSomeoneElses(same, settings))
                        .map(same -> Marks.put(Mark.draining(same, settings, context.now()), same, settings)),
                context.timeLimit());
        if (outcome.isEmpty()) {
            return new Step.Abort("someone else is removing the node");
        }
        if (writer.reportIfDenied(outcome.get()) instanceof Outcome.Refused refused && !refused.retryable()) {
            return new Step.Abort("the node could not be tainted: " + refused.message());
        }
        if (!(outcome.get() instanceof Outcome.Accepted)) {
            writer.logAction(
                    Action.Kind.POSTPONED,
                    removal,
                    "the node could not be tainted: " + outcome.get().message());
            return Step.WAIT;
        }
        if (removal.phase() != Removal.Phase.TAINTING) {
            return Step.WAIT;
        }
        writer.logAction(
                removal.policy().isEmptyOnly() ? Action.Kind.EMPTY_REMOVAL_STARTED : Action.Kind.DRAIN_STARTED,
                removal,
                "tainted, as it is " + writer.commandOf(removal).reason().description());
        writer.update(removal.enter(Removal.Phase.DRAINING, context.now()));
        return Step.DONE;
    }

    private Optional<Node> nodeOf(Removal removal) {
        return context.cluster().nodes().stream()
                .filter(candidate -> removal.node() != null
                        && candidate.uid().equals(removal.node().uid()))
                .findFirst();
    }

    private Step confirm(Removal removal, boolean instanceGone) {
        Optional<Node> node = nodeOf(removal);
        if (node.isPresent()
                && context.cloud().leavesNodeObjects()
                && context.listed(removal.pool()).isPresent()) {
            Outcome deleted = instanceGone
                    ? context.api().deleteNode(node.get(), context.timeLimit().forWrite())
                    : null;
            if (deleted instanceof Outcome.Refused refused) {
                writer.logAction(
                        Action.Kind.POSTPONED, removal, "its Node object could not be deleted: " + refused.message());
            }
            if (!(deleted instanceof Outcome.Accepted)) {
                return Step.WAIT;
            }
        }
        if (removal.phase() == Removal.Phase.TERMINATING && removal.node() != null) {
            writer.editPool(removal.pool(), draft -> draft.lastRemoval = removal.since());
        }
        if (removal.policy().isRoll()) {
            writer.editPool(
                    removal.pool(), draft -> draft.roll = draft.roll == null ? null : draft.roll.afterReplacing());
        }
        writer.close(removal);
        writer.logAction(Action.Kind.REMOVED, removal, "instance " + removal.instanceId() + " has left the group");
        return Step.DONE;
    }

    /** Untaints the node. The removal stays open until the mark is confirmed removed. */
    private void abortDrain(Removal removal, Step.Abort abort) {
        NodeRef nodeRef = removal.node();
        Outcome outcome = nodeRef == null
                ? Outcome.ACCEPTED
                : Marks.edit(context.api(), nodeRef.name(), this::undoMark, context.timeLimit())
                        .orElse(Outcome.ACCEPTED);
        if (!(outcome instanceof Outcome.Accepted)) {
            writer.logAction(Action.Kind.POSTPONED, removal, "the node could not be untainted: " + outcome.message());
            return;
        }
        Command command = writer.commandOf(removal);
        writer.close(removal);
        writer.logAction(Action.Kind.REMOVAL_ABANDONED, removal, abort.why());
        command.pendingRemovals()
                .forEach(pending -> callOff(pending, "the drain of " + removal.subject() + " was undone"));
        if (nodeRef != null && context.may(Permission.EXECUTE_REMOVALS)) {
            backOff(command, removal, nodeRef.uid(), abort);
        }
    }

    /**
     * After a lost state document, another invocation may be terminating the node. Saving the state first stops this one
     * unless it still holds the lease.
     */
    private Optional<NodeEdit> undoMark(Node node) {
        if (Marks.isIn(node, Mark.Phase.TERMINATING, context.settings())) {
            writer.save();
        }
        return Marks.undo(node, context.settings());
    }

    /**
     * A replacement is planned for all of its nodes together, so if one drain is aborted the pending ones are
     * cancelled.
     */
    private void callOff(Removal pending, String why) {
        String nodeUid = Objects.requireNonNull(pending.node()).uid();
        writer.change(state -> state.keepingRemovals(stored -> !stored.equals(pending))
                .withTimers(state.timers().withReplacementCalledOff(nodeUid, context.now(), why)));
    }

    private void backOff(Command command, Removal removal, String nodeUid, Step.Abort abort) {
        String why = abort.why();
        Instant now = context.now();
        writer.editPool(removal.pool(), draft -> draft.lastFailedRemoval = now);
        Duration first = context.settings().get(ScaleDownOptions.UNREMOVABLE_NODE_RECHECK_TIMEOUT);
        Duration longest = Collections.max(List.of(first, LONGEST_DRAIN_BACKOFF));
        writer.change(state -> state.withTimers(
                state.timers().withFailedDrain(nodeUid, earlier -> Backoff.after(earlier, now, first, longest, why))));
        if (abort.podCameBack()) {
            writer.change(state -> state.withTimers(state.timers()
                    .withPodCameBack(
                            nodeUid,
                            earlier ->
                                    Backoff.after(earlier, now, FIRST_REPEAT_BACKOFF, LONGEST_REPEAT_BACKOFF, why))));
        }
        // The scheduler may have placed the pods differently from the plan, and would do so again. Each attempt
        // launches a node.
        if ((command.reason() == CommandReason.REPLACED || command.reason().isRoll()) && removal.hasEvicted()) {
            Duration wait = command.reason().isRoll() ? FIRST_ROLL_BACKOFF : FIRST_REPLACEMENT_BACKOFF;

            writer.change(state -> state.withTimers(state.timers()
                    .withFailedReplacement(
                            nodeUid, earlier -> Backoff.after(earlier, now, wait, LONGEST_REPEAT_BACKOFF, why))));
        }
    }
}
