package dev.outrigger.engine.placement;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The undo log that makes a trial cost only what it changes. */
public final class Journal {
    private final List<Runnable> undo = new ArrayList<>();
    private int depth;
    private int outermostTrials;

    Journal() {}

    /** Changes made until it is closed are undone then, unless it was kept. Trials nest. */
    public final class Trial implements AutoCloseable {
        private final int start = undo.size();
        private boolean kept;

        private Trial() {}

        /** Keeps the changes if {@code succeeded}, and returns that. */
        public boolean keepIf(boolean succeeded) {
            kept = succeeded;
            return succeeded;
        }

        @Override
        public void close() {
            while (!kept && undo.size() > start) {
                undo.remove(undo.size() - 1).run();
            }
            if (--depth == 0) {
                undo.clear();
            }
        }
    }

    public Trial trial() {
        outermostTrials += depth++ == 0 ? 1 : 0;
        return new Trial();
    }

    /** What {@code probe} finds, with all of its changes undone. */
    public <T> T tryOut(Supplier<T> probe) {
        try (Trial unused = trial()) {
            return probe.get();
        }
    }

    /** Lets other ledgers roll back together with the room. */
    public void onUndo(Runnable action) {
        if (depth > 0) {
            undo.add(action);
        }
    }

    /** Identifies the outermost open trial; zero outside any. */
    int current() {
        return depth == 0 ? 0 : outermostTrials;
    }
}
