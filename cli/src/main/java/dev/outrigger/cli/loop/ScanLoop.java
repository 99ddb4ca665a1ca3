package dev.outrigger.cli.loop;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.runtime.function.ClusterFunction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs a function's ticks in one process, until it is told to stop. */
public final class ScanLoop {
    private static final Duration TICK_TIME = Duration.ofMinutes(2);

    /** A scan starts no change in its last 15 seconds, and keeps 5 of those for storing the state and releasing the lease. */
    private static final Duration STOP_TIME = Duration.ofSeconds(15);

    private final ClusterFunction function;
    private final Clock clock;
    private final CountDownLatch stopped = new CountDownLatch(1);

    private volatile Instant stopBy = Instant.MAX;
    private volatile Instant succeededAt;
    private volatile Duration interval;

    public ScanLoop(ClusterFunction function, Duration firstInterval, Clock clock) {
        this.function = function;
        this.clock = clock;
        interval = firstInterval;
        succeededAt = clock.instant();
    }

    /** A failed tick has been logged and counted by the function, and the next one tries again. */
    public void run() throws InterruptedException {
        Instant next;
        do {
            Instant began = clock.instant();
            Instant end = began.plus(TICK_TIME);
            try {
                interval = function.tick(
                                "run-" + UUID.randomUUID(),
                                () -> Duration.between(clock.instant(), stopBy.isBefore(end) ? stopBy : end))
                        .scanInterval();
                succeededAt = clock.instant();
            } catch (RuntimeException logged) {
                // The health check fails if this lasts.
            }
            next = began.plus(interval);
        } while (!stopped.await(Duration.between(clock.instant(), next).toMillis(), TimeUnit.MILLISECONDS));
    }

    /** Makes {@link #run} return. A scan in progress is cut short, and leaves its open drains stored for whichever scan comes next. */
    public void stop() {
        stopBy = clock.instant().plus(STOP_TIME);
        stopped.countDown();
    }

    /** Why the loop is unhealthy: no tick has succeeded for so long that the timers have restarted. Waiting for another process's lease counts as success. */
    public Optional<String> problem() {
        Duration longest = Collections.max(List.of(Cadence.LONGEST_GAP, interval.multipliedBy(3)));
        return clock.instant().isAfter(succeededAt.plus(longest))
                ? Optional.of("no scan has succeeded since " + Phrases.time(succeededAt) + "; the log has the cause")
                : Optional.empty();
    }
}
