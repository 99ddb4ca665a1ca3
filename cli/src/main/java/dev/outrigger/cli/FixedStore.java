package dev.outrigger.cli;

import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.State;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The store of a dry run that has its state already. With the empty state, every timer starts now and no cool-down runs. */
record FixedStore(State state) implements StateStore {
    @Override
    public Stored load(Deadline deadline) {
        return new Stored(state, null);
    }

    @Override
    public Optional<String> save(State next, @Nullable String expectedVersion, Deadline deadline) {
        throw new IllegalStateException("a dry run stores nothing");
    }
}
