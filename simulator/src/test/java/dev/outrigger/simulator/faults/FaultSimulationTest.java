package dev.outrigger.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.simulator.time.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The seeded fault simulation. {@code -Dseeds=10000} makes a soak of it, and {@code -Dseed=N} repeats one run. */
class FaultSimulationTest {
    private static final int USUAL_SEEDS = 300;
    private static final int LINES_SHOWN = 60;

    @Test
    void everyInvariantHoldsUnderEverySeed() throws IOException {
        long first = Long.getLong("seed", 1);
        long count = Long.getLong("seeds", Long.getLong("seed") == null ? USUAL_SEEDS : 1);
        Tally tally = new Tally();
        List<String> failures = new ArrayList<>();
        for (long seed = first; seed < first + count; seed++) {
            FaultRun run = FaultRun.of(seed, tally);
            if (run.violation().isPresent()) {
                Path trace = Files.writeString(Path.of("target", "seed-" + seed + ".trace"), run.trace());
                failures.add(run.report() + "\nRepeat it with -Dseed=" + seed + ". The whole trace is in "
                        + trace.toAbsolutePath() + (failures.isEmpty() ? "\n" + endOf(run) : ""));
            }
            long done = seed - first + 1;
            if (done == count || done % 500 == 0) {
                System.out.println(done + " seeds, " + failures.size() + " failed\n" + tally);
            }
        }

        assertThat(failures).withFailMessage(() -> String.join("\n", failures)).isEmpty();
        if (count >= USUAL_SEEDS) {
            assertThat(Fault.values()).as("faults that struck").allMatch(fault -> tally.of(fault) > 0);
            assertThat(List.of(
                            Action.Kind.GREW,
                            Action.Kind.CAPACITY_CANCELLED,
                            Action.Kind.POD_EVICTED,
                            Action.Kind.SURGE_STARTED,
                            Action.Kind.TERMINATED,
                            Action.Kind.UNREGISTERED_TERMINATED,
                            Action.Kind.REMOVAL_ABANDONED,
                            Action.Kind.MARK_UNDONE))
                    .as("actions that were taken")
                    .allMatch(kind -> tally.of(kind) > 0);
            assertThat(List.of(Removal.Cause.REPLACED, Removal.Cause.SCHEDULE, Removal.Cause.FORCED))
                    .as("causes for which machines were ended")
                    .allMatch(cause -> tally.of(cause) > 0);
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameTrace() {
        String trace = FaultRun.of(7, new Tally()).trace();

        assertThat(FaultRun.of(7, new Tally()).trace()).isEqualTo(trace);
        assertThat(FaultRun.of(8, new Tally()).trace()).isNotEqualTo(trace);
    }

    private static String endOf(FaultRun run) {
        List<Timeline.Entry> entries = run.simulation.timeline().entries();
        int end = entries.stream()
                        .map(Timeline.Entry::event)
                        .toList()
                        .indexOf(run.violation().orElseThrow())
                + 1;
        return entries.subList(Math.max(0, end - LINES_SHOWN), end).stream()
                .map(Object::toString)
                .collect(Collectors.joining("\n"));
    }
}
