package dev.outrigger.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.CommandReason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The seeded fault simulation. {@code -Dseeds=10000} runs a soak test, and {@code -Dseed=N} repeats one seed. */
class FaultSimulationTest {
    private static final int USUAL_SEEDS = 200;
    private static final int BATCH = 1000;

    private record Result(Counters counters, Optional<String> failure) {}

    @Test
    void everyInvariantHoldsWithNodeGroups() {
        everyInvariantHolds(World.NODE_GROUPS);
    }

    @Test
    void everyInvariantHoldsWithNodePools() {
        everyInvariantHolds(World.NODE_POOLS);
    }

    @Test
    void everyInvariantHoldsThroughNodesLifecycles() {
        everyInvariantHolds(World.LIFECYCLE);
    }

    private static void everyInvariantHolds(World world) {
        Counters counters = runSeeds(world);

        if (isWholeRun()) {
            assertThat(Fault.values())
                    .as("faults that were injected")
                    .allMatch(fault -> !world.meets(fault) || counters.of(fault) > 0);
            assertThat(CommandReason.values())
                    .as("reasons for which instances were terminated")
                    .allMatch(cause -> world != World.LIFECYCLE
                            || !(cause.isRoll() || cause == CommandReason.INTERRUPTED)
                            || counters.of(cause) > 0);
        }
    }

    /** Each of these needs a rare mix of faults, which the usual seeds do not have. */
    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "2406, a pool's catalog cannot be read under a spend cap",
        "11159, the same after the state is lost",
        "27598, another pool could serve the pods of one whose catalog cannot be read",
        "18304, a listing leaves out the instance of a long-dead node",
        "22677, an unmatched node has the name of a terminated instance",
        "21988, a failed scale-up is judged by an unmatched node",
        "11587, a pool that could not be listed is read again",
        "16155, a ready node has the name of an instance that is terminating",
        "12787, an unmatched node makes a pool seem to be above a window's maximum",
        "15168, a pod that could not be evicted is deleted just before its instance is terminated",
        "22744, instances that never registered are being terminated, slowly, at the limit on nodes",
        "24772, a node that has worked dies while its order is still under review",
        "52213, a scan is frozen for minutes between reading a starting node and judging it",
        "72350, a scan is frozen for minutes while it reads a starting node",
        "3921, each removal makes room under a spend cap for a pod that has long been pending"
    })
    void everyInvariantHoldsInARareRunWithNodePools(long seed, String situation) {
        assertThat(runSeed(seed, World.NODE_POOLS).failure()).as(situation).isEmpty();
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "798, a group with no template grows",
        "1351, a pod from a drained node is not one that has long been pending",
        "28153, an evicted DaemonSet pod is still stopping",
        "30635, a resize with no answer lands late",
        "61989, a node of the declared size joins cordoned after smaller ones",
        "74927, someone else sets the target that an unanswered resize asked for",
        "45178, a node that ran its pods is terminated by someone else, and its Node object stays",
        "39222, new nodes join tainted and run those pods of their order that tolerate everything"
    })
    void everyInvariantHoldsInARareRunWithNodeGroups(long seed, String situation) {
        assertThat(runSeed(seed, World.NODE_GROUPS).failure()).as(situation).isEmpty();
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "4641, a wave launches in another pool while its own catalog cannot be read",
        "6310, no one offering suits all pods of a drifted node"
    })
    void everyInvariantHoldsInARareLifecycle(long seed, String situation) {
        assertThat(runSeed(seed, World.LIFECYCLE).failure()).as(situation).isEmpty();
    }

    private static boolean isWholeRun() {
        return Long.getLong("seed") == null && Long.getLong("seeds", USUAL_SEEDS) >= USUAL_SEEDS;
    }

    private static Counters runSeeds(World world) {
        long first = Long.getLong("seed", 1);
        long count = Long.getLong("seeds", Long.getLong("seed") == null ? USUAL_SEEDS : 1);
        Counters counters = new Counters();
        List<String> failures = new ArrayList<>();
        for (long start = first; start < first + count; start += BATCH) {
            LongStream.range(start, Math.min(start + BATCH, first + count))
                    .parallel()
                    .mapToObj(seed -> runSeed(seed, world))
                    .toList()
                    .forEach(result -> {
                        counters.add(result.counters());
                        result.failure().ifPresent(failures::add);
                    });
            System.out.println(Math.min(start + BATCH - first, count) + " seeds, " + failures.size() + " failed");
        }
        System.out.println(counters);

        assertThat(failures).withFailMessage(() -> String.join("\n", failures)).isEmpty();
        if (count >= USUAL_SEEDS) {
            assertThat(Excuse.values())
                    .as("excuses beyond their cap")
                    .noneMatch(excuse ->
                            counters.of(excuse) * 1000 > excuse.mostPerThousandSeeds * count * world.excuseFactor());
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
                    .allMatch(kind -> counters.of(kind) > 0);
            assertThat(List.of(CommandReason.REPLACED, CommandReason.SCHEDULE, CommandReason.FORCED))
                    .as("reasons for which instances were terminated")
                    .allMatch(cause -> counters.of(cause) > 0);
        }
        return counters;
    }

    @Test
    void aSeedAlwaysGivesTheSameTrace() {
        String trace = FaultRun.of(7, World.LIFECYCLE, new Counters()).trace();

        assertThat(FaultRun.of(7, World.LIFECYCLE, new Counters()).trace()).isEqualTo(trace);
        assertThat(FaultRun.of(8, World.LIFECYCLE, new Counters()).trace()).isNotEqualTo(trace);
    }

    private static Result runSeed(long seed, World world) {
        Counters counters = new Counters();
        FaultRun run = FaultRun.of(seed, world, counters);
        try {
            return new Result(
                    counters,
                    run.violation().isEmpty()
                            ? Optional.empty()
                            : Optional.of(run.report() + ". Repeat it with -Dseed=" + seed + "; see "
                                    + Files.writeString(Path.of("target", world + "-" + seed + ".trace"), run.trace())
                                            .toAbsolutePath()));
        } catch (IOException unwritable) {
            throw new UncheckedIOException(unwritable);
        }
    }
}
