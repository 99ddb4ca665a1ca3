package dev.outrigger.engine.scan;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.execution.DeletionCosts;
import dev.outrigger.engine.execution.Marks;
import dev.outrigger.engine.execution.StateWriter;
import dev.outrigger.engine.execution.TimeLimit;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Removes Outrigger's marks from the nodes, and its deletion costs from the pods, for a function that has stopped
 * acting, because it now observes or has no valid configuration. It needs no cloud, and leaves the mark of a node whose
 * instance may be terminating.
 */
public final class Undo {
    /** An instance that still runs this long after an unanswered call was not terminated by it. */
    private static final Duration LONGEST_UNCERTAINTY = Duration.ofHours(1);

    public record Result(List<Action> actions, List<Reason> notices) {
        public static final Result NOTHING = new Result(List.of(), List.of());
    }

    private final ClusterApi api;
    private final Settings settings;
    private final Invocation invocation;
    private final TimeLimit time;
    private final StateWriter writer;
    private final Instant now;
    private final List<Action> actions = new ArrayList<>();
    private final List<Reason> notices = new ArrayList<>();

    private Undo(ClusterApi api, StateStore store, Settings settings, Invocation invocation) {
        this.api = api;
        this.settings = settings;
        this.invocation = invocation;
        time = new TimeLimit(invocation.deadline());
        writer = new StateWriter(store, store.load(invocation.deadline()), invocation.clock(), invocation.deadline());
        now = invocation.clock().instant();
    }

    /** Leaves {@link State#actingSince()} set for as long as there is more to do. */
    public static Result run(ClusterApi api, StateStore store, Settings settings, Invocation invocation) {
        Undo undo = new Undo(api, store, settings, invocation);
        try {
            undo.undoAll();
        } catch (StateWriter.Superseded superseded) {
            // Another invocation is running, and the next one checks the nodes again.
        }
        return new Result(List.copyOf(undo.actions), List.copyOf(undo.notices));
    }

    private void undoAll() {
        State before = writer.state();
        if (before.lease() != null && before.lease().isHeldAt(now)) {
            return;
        }
        List<Node> marked = api.nodes(time.forCalls()).stream()
                .filter(node -> Mark.on(node, settings).isPresent())
                .toList();
        List<Node> undoable = marked.stream().filter(this::canBeUndone).toList();
        if (!undoable.isEmpty()) {
            Lease lease = new Lease(
                    invocation.id(), now.plus(invocation.deadline().remaining()).plus(Scan.LEASE_MARGIN));
            writer.change(state -> state.withLease(lease));
            writer.save();
        }
        boolean finished = false;
        try {
            undoable.forEach(this::undo);
            finished = DeletionCosts.removeAll(api, time) && notices.isEmpty();
        } catch (TimeLimit.Reached late) {
            // The remaining nodes are left to the next invocation.
        } finally {
            record(marked, finished);
            if (!undoable.isEmpty() || !writer.state().equals(before)) {
                writer.save();
            }
        }
    }

    private void undo(Node listed) {
        Marks.edit(api, listed.name(), node -> canBeUndone(node) ? Marks.undo(node, settings) : Optional.empty(), time)
                .ifPresent(outcome -> {
                    if (outcome instanceof Outcome.Accepted) {
                        actions.add(new Action(
                                now,
                                Action.Kind.MARK_UNDONE,
                                "",
                                listed.name(),
                                1,
                                "untainted, as Outrigger has stopped acting"));
                    } else {
                        notices.add(ReasonCode.MARKS_LEFT.about(
                                listed.name(), listed.name() + " could not be untainted: " + outcome.message()));
                    }
                });
    }

    /** A removal stays open while its call may yet take effect, so that a scan that acts again does not repeat the call. */
    private void record(List<Node> marked, boolean finished) {
        State before = writer.state();
        List<Removal> open = before.removals().stream()
                .filter(removal -> !finished
                        || removal.awaitsCloud(now)
                        || (mayBeTerminating(removal) && marked.stream().anyMatch(node -> isOf(removal, node))))
                .toList();
        Instant since = before.actingSince() == null ? now : before.actingSince();
        writer.change(state -> state.withLease(null)
                .keepingRemovals(removal -> removal.isPending() || open.contains(removal))
                .withActingSince(finished && open.isEmpty() ? null : since));
        actions.forEach(action -> writer.change(state -> state.withAction(action)));
    }

    private boolean canBeUndone(Node node) {
        Optional<Removal> removal = writer.state().removals().stream()
                .filter(open -> isOf(open, node))
                .findFirst();
        if (removal.isPresent() && !removal.get().canBeAborted()) {
            return !mayBeTerminating(removal.get())
                    && removal.get().phase() != Removal.Phase.SHUTTING_DOWN
                    && node.ready();
        }
        return Mark.on(node, settings)
                .filter(mark -> mark.phase() != Mark.Phase.TERMINATING || removal.isPresent())
                .isPresent();
    }

    private boolean mayBeTerminating(Removal removal) {
        return !removal.canBeAborted() && now.isBefore(removal.since().plus(LONGEST_UNCERTAINTY));
    }

    private static boolean isOf(Removal removal, Node node) {
        return removal.node() != null && removal.node().uid().equals(node.uid());
    }
}
