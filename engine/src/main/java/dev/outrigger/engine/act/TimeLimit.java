package dev.outrigger.engine.act;

import dev.outrigger.engine.port.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Keeps effects well inside the invocation. A frozen invocation may wake after its lease has passed to another, so each
 * effect asks here first, after the reads that lead up to it.
 */
public final class TimeLimit {
    /** The next effect may not start. What was done so far stands, and is stored. */
    public static final class Reached extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private static final Duration LONGEST_MARGIN = Duration.ofSeconds(15);

    private final Deadline deadline;
    private final Duration margin;

    public TimeLimit(Deadline deadline) {
        this.deadline = deadline;
        margin = Collections.min(
                List.of(LONGEST_MARGIN, deadline.remaining().abs().dividedBy(4)));
    }

    /** Ends early enough for the result to be stored after a call has timed out. */
    public Deadline forCalls() {
        return deadline.less(margin.dividedBy(3));
    }

    /** The deadline for a call that changes something. Throws {@link Reached} if it is too late to start one. */
    Deadline forEffect() {
        if (deadline.remaining().compareTo(margin) <= 0) {
            throw new Reached();
        }
        return forCalls();
    }
}
