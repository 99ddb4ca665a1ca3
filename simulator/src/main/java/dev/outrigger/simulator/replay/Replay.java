package dev.outrigger.simulator.replay;

import dev.outrigger.engine.config.DescribedGroup;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.scan.Recorder;
import dev.outrigger.simulator.BasicSimulation;
import dev.outrigger.simulator.cloud.DescribedCloud;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleConsumer;

/**
 * Replays a trace through the real tick and scan, on a simulated cluster that starts empty. The same input gives the
 * same result.
 *
 * @param warmUp the time at the start that the totals leave out
 * @param bootTime from a node's order until it is Ready
 * @param deletionCosts whether Outrigger has the optional permission to set pods' deletion costs
 * @param seed settles the ties of the scheduler and the ReplicaSets
 */
public record Replay(Duration warmUp, Duration bootTime, boolean deletionCosts, long seed) {
    public Replay(Duration warmUp, Duration bootTime) {
        this(warmUp, bootTime, true, 0);
    }

    /** Throws {@link BadInputException} if the settings do not describe groups that can be simulated. */
    public static void check(Settings settings) {
        Catalog.check(settings);
    }

    public static void checkWarmUp(Duration warmUp, Trace trace) {
        if (warmUp.compareTo(trace.length()) >= 0) {
            throw new BadInputException("the warm-up of " + Durations.format(warmUp)
                    + " leaves nothing to measure, since the trace ends at " + Durations.format(trace.length()));
        }
    }

    public ReplayResult run(Settings settings, Trace trace) {
        return run(settings, trace, done -> {});
    }

    /** Tells {@code progress} what share of the trace's time has passed. */
    public ReplayResult run(Settings settings, Trace trace, DoubleConsumer progress) {
        return run(settings, trace, progress, Recorder.NONE);
    }

    /** The same, with scans that keep a history. */
    public ReplayResult run(Settings settings, Trace trace, DoubleConsumer progress, Recorder recorder) {
        check(settings);
        Duration length = trace.length();
        checkWarmUp(warmUp, trace);
        Catalog catalog = new Catalog(settings);
        Timeline timeline = new Timeline(trace.start());
        SimulatedCluster cluster = new SimulatedCluster(timeline, seed);
        cluster.allowPatchingPods(deletionCosts);
        DescribedCloud cloud = new DescribedCloud(timeline, cluster);
        BasicSimulation simulation = new BasicSimulation(timeline, cluster, cloud, settings);

        simulation.recordTo(recorder);
        Demand demand = new Demand(timeline, catalog);
        Meter meter = new Meter(timeline, catalog, demand, warmUp, length);
        for (DescribedGroup group : catalog.groups()) {
            cloud.add(group, Catalog.firstSize(group), bootTime);
        }
        cloud.add(settings.get(ProviderOptions.NODE_POOLS), settings.get(ProviderOptions.INSTANCE_TYPES), bootTime);
        new TraceWorkloads(timeline, cluster, catalog, demand).schedule(trace);

        Duration interval = settings.get(GeneralOptions.SCAN_INTERVAL);
        timeline.pass(Duration.ZERO);
        Instant end = trace.start().plus(length);
        while (timeline.now().isBefore(end)) {
            simulation.tick();
            timeline.pass(Collections.min(List.of(interval, Duration.between(timeline.now(), end))));
            progress.accept((double) timeline.elapsed().toMillis() / length.toMillis());
        }
        return meter.result();
    }
}
