package dev.outrigger.simulator.faults;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.Timeline;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs one seed: ten to thirty rounds of load changes and injected faults, then time for the cluster to converge. */
final class FaultRun {

    private static final Duration CONVERGENCE_TIMEOUT = Duration.ofHours(5);

    final Random random;
    final Simulation simulation;
    final FaultSchedule faultSchedule;
    final OutsideActors outsideActors;
    final StaleReads staleReads;

    private final LifecycleActors lifecycleActors;
    private final Profile profile;
    private final long seed;
    private final Duration timeLimit;
    private final InvariantChecker checker;
    private final @Nullable Safeguard missing;
    private Instant outageEnd = Timeline.START;
    private int running;

    private FaultRun(long seed, World world, @Nullable Safeguard missing, Counters counters) {
        this.seed = seed;
        this.missing = missing;
        this.random = new Random(seed);
        this.faultSchedule = missing == null
                ? FaultSchedule.random(random, world, counters)
                : FaultSchedule.only(missing.against(), random, counters);
        this.profile = Profile.draw(random);
        counters.count(profile);
        this.simulation = RandomCluster.of(
                random, profile, world == World.NODE_POOLS || (world == World.LIFECYCLE && random.chance(0.5)));
        if (world == World.LIFECYCLE) {
            RandomLifecycleOptions.addTo(simulation, random);
        }
        this.outsideActors = new OutsideActors(simulation, random, faultSchedule, profile);
        this.lifecycleActors = new LifecycleActors(this, profile);
        this.staleReads = new StaleReads(simulation, random);
        this.checker = new InvariantChecker(simulation, counters);
        this.timeLimit = Duration.ofMinutes(random.oneOf(List.of(1, 2, 2, 5)));
        String faults = profile + ", time limit " + timeLimit + ", faults: " + faultSchedule;
        simulation.timeline().record(() -> faults);
    }

    static FaultRun of(long seed, World world, Counters counters) {
        return new FaultRun(seed, world, null, counters).run();
    }

    static FaultRun without(Safeguard safeguard, long seed) {
        FaultRun run = new FaultRun(seed, safeguard.world(), safeguard, new Counters());
        return safeguard.mattersUnder(run.simulation.settings()) ? run.run() : run;
    }

    /** The part of a run that has faults, with these settings changed. It is not expected to converge. */
    static FaultRun underFaults(long seed, World world, UnaryOperator<Settings> change, Consumer<Event> listener) {
        FaultRun run = new FaultRun(seed, world, null, new Counters());
        run.simulation.use(change.apply(run.simulation.settings()));
        run.simulation.timeline().listen(listener);
        run.injectFaults();
        return run;
    }

    Optional<Violation> violation() {
        return checker.violation();
    }

    String report() {
        return "Seed " + seed + ": " + violation().map(Violation::describe).orElse("every invariant held");
    }

    String trace() {
        return simulation.timeline().trace();
    }

    void invoke(boolean manual) {
        invoke(manual, List.of());
    }

    /** Delivers the events as a queue does: again after a while, until an invocation has completed with them, and sometimes once more. */
    void deliver(List<Interruption> events) {
        if (!checker.hasViolation() && (!invoke(true, events) || random.chance(0.1))) {
            simulation.timeline().after(random.seconds(2, 30), () -> deliver(events));
        }
    }

    private boolean invoke(boolean manual, List<Interruption> events) {
        Invocation invocation = skewed(simulation.invocation(timeLimit));
        Ports ports = checker.track(invocation, new FaultyTransport(this, invocation.id(), running > 0))
                .around(simulation.ports());
        if (missing != null && missing.removal() != null) {
            ports = missing.removal().apply(simulation).around(ports);
        }
        Settings settings =
                missing == null ? simulation.settings() : missing.settings().apply(simulation.settings());
        running++;
        try {
            if (manual) {
                return simulation.scan(ports, settings, invocation, events) instanceof ScanResult.Completed;
            }
            simulation.tick(ports, settings, invocation);
        } catch (Killed | ServiceException expected) {
            String id = invocation.id();
            simulation.timeline().record(() -> id + " fails: " + expected.getMessage());
        } catch (RuntimeException bug) {
            checker.reportViolation(
                    Invariant.NO_SCAN_CRASHES,
                    bug + " at " + Arrays.stream(bug.getStackTrace()).limit(6).toList());
        } finally {
            running--;
        }
        return false;
    }

    private void injectFaults() {
        simulation.timeline().after(Duration.ofSeconds(10), this::tick);
        int rounds = random.between(10, 30);
        round(rounds);
        while (!checker.hasViolation()
                && simulation.timeline().since(Timeline.START).toMinutes() <= (long) rounds * profile.roundMinutes()) {
            simulation.pass(Duration.ofSeconds(10));
        }
    }

    private FaultRun run() {
        injectFaults();
        faultSchedule.clear();
        outsideActors.stop();
        lifecycleActors.stop();
        simulation.timeline().record(() -> "faults stop");
        converge();
        if (RandomCostOptions.closeWindows(simulation)) {
            simulation.timeline().record(() -> "the windows close");
            converge();
        }
        if (!simulation.cloud().nodePools().all().isEmpty()) {
            outsideActors.endAllWork();
            converge();
        }
        return this;
    }

    private void converge() {
        checker.awaitConvergence(simulation::pass, CONVERGENCE_TIMEOUT);
    }

    private void round(int left) {
        if (left > 0) {
            outsideActors.planRound();
            lifecycleActors.planRound();
            if (faultSchedule.injects(Fault.OUTAGE)) {
                outageEnd = simulation.timeline().now().plus(random.seconds(120, 600));
                simulation.timeline().record(() -> "the schedule stops firing for a while");
            }
            simulation.timeline().after(Duration.ofMinutes(profile.roundMinutes()), () -> round(left - 1));
        }
    }

    private void tick() {
        simulation.timeline().after(simulation.settings().get(GeneralOptions.SCAN_INTERVAL), this::tick);
        if (faultSchedule.has(Fault.STALE_READ)) {
            staleReads.remember();
        }
        if (simulation.timeline().now().isAfter(outageEnd) && !checker.hasViolation()) {
            if (faultSchedule.injects(Fault.REPEATED_TICK)) {
                simulation.timeline().after(random.seconds(0, 1), () -> invoke(false));
            }
            invoke(false);
        }
    }

    private Invocation skewed(Invocation invocation) {
        if (!faultSchedule.injects(Fault.CLOCK_SKEW)) {
            return invocation;
        }
        double limit = InvariantChecker.CLOCK_TOLERANCE.toSeconds() / 2.0;
        return new Invocation(
                invocation.id(),
                invocation.mode(),
                Clock.offset(invocation.clock(), random.seconds(-limit, limit)),
                invocation.deadline());
    }
}
