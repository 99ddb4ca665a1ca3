package dev.outrigger.engine.execution;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The state as one acting scan changes it, and the record of what that scan did. */
public final class StateWriter {
    /** Someone else has written the state, so this invocation no longer holds the lease and must stop at once. */
    public static final class Superseded extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final StateStore store;
    private final Clock clock;
    private final Deadline deadline;
    private final List<Action> actions = new ArrayList<>();
    private final Set<Reason> denials = new LinkedHashSet<>();
    private State state;
    private @Nullable String version;
    private boolean wantsAnotherScan;

    public StateWriter(StateStore store, StateStore.Stored stored, Clock clock, Deadline deadline) {
        this.store = store;
        this.clock = clock;
        this.deadline = deadline;
        state = stored.state();
        version = stored.version();
    }

    public State state() {
        return state;
    }

    public List<Action> actions() {
        return List.copyOf(actions);
    }

    /** A notice for each change that was denied. */
    public List<Reason> denials() {
        return List.copyOf(denials);
    }

    /** Whether something was postponed that the next tick should continue. */
    public boolean wantsAnotherScan() {
        return wantsAnotherScan;
    }

    void askForAnotherScan() {
        wantsAnotherScan = true;
    }

    public void change(UnaryOperator<State> change) {
        state = change.apply(state);
    }

    public void save() {
        version = store.save(state, version, deadline).orElseThrow(Superseded::new);
    }

    void logAction(Action.Kind kind, String group, String subject, int count, String message) {
        Action action = new Action(clock.instant(), kind, group, subject, count, message);
        actions.add(action);

        // These two kinds are frequent, and would push more important actions out of the history.
        if (kind != Action.Kind.POD_EVICTED && kind != Action.Kind.POSTPONED) {
            state = state.withAction(action);
        }
        wantsAnotherScan |= kind == Action.Kind.POSTPONED
                || kind == Action.Kind.GROWTH_FAILED
                || kind == Action.Kind.REMOVAL_ABANDONED
                || kind == Action.Kind.MARK_UNDONE;
    }

    void logAction(Action.Kind kind, Removal removal, String message) {
        logAction(kind, removal.pool(), removal.subject(), 1, message);
    }

    /** Returns the outcome unchanged, and adds a notice if it is a denial that only the operator can fix. */
    Outcome reportIfDenied(Outcome outcome) {
        if (outcome instanceof Outcome.Refused refused && refused.denied()) {
            denials.add(ReasonCode.CHANGE_DENIED.because(refused.message()));
        }
        return outcome;
    }

    /** Replaces the removal with this later stage of it, and returns it. Nothing is stored until {@link #save}. */
    Removal update(Removal removal) {
        state = state.withRemoval(removal);
        return removal;
    }

    void close(Removal removal) {
        state = state.keepingRemovals(stored -> !removal.continues(stored));
    }

    /** The command of an open removal. */
    Command commandOf(Removal removal) {
        return state.commandOf(removal).orElseThrow();
    }

    void editPool(String group, Consumer<PoolMemory.Draft> edit) {
        state = state.editPool(group, edit);
    }
}
