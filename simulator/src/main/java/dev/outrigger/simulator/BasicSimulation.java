package dev.outrigger.simulator;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.Recorder;
import dev.outrigger.engine.scan.Scan;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.scan.Tick;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.cloud.Cloud;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.ApiServer;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Runs the real scan against a cluster, a cloud and a store on virtual time. It has only what the demo and a replay need. */
public class BasicSimulation {
    /** The default time limit of an invocation. */
    public static final Duration INVOCATION_TIME = Duration.ofMinutes(2);

    Ports ports;
    Settings settings = Settings.DEFAULTS;
    Mode mode = Mode.ACT;

    private final Timeline timeline;
    private final SimulatedCluster cluster;
    private final Cloud cloud;
    private int invocations;

    /** Starts with an empty store. */
    public BasicSimulation(Timeline timeline, SimulatedCluster cluster, Cloud cloud, Settings settings) {
        this(timeline, cluster, cloud, new MemoryStore());
        this.settings = settings;
    }

    BasicSimulation(Timeline timeline, SimulatedCluster cluster, Cloud cloud, MemoryStore store) {
        this.timeline = timeline;
        this.cluster = cluster;
        this.cloud = cloud;
        this.ports = new Ports(new ApiServer(cluster), cloud, store, (scan, inForce, deadline) -> {});
    }

    public void recordTo(Recorder recorder) {
        ports = ports.recordingTo(recorder);
    }

    public Group group(String name, int min, int max) {
        return cloud.add(name, min, max);
    }

    /** Adds a ReplicaSet with no replicas. The key is {@code namespace/name}, as for the other kinds. */
    public Workload replicaSet(String key) {
        return cluster.add(Workload.Kind.REPLICA_SET, key);
    }

    public Workload daemonSet(String key) {
        return cluster.add(Workload.Kind.DAEMON_SET, key);
    }

    public Workload barePods(String key) {
        return cluster.add(Workload.Kind.BARE, key);
    }

    /** Advances virtual time without running Outrigger. */
    public void pass(Duration time) {
        timeline.pass(time);
    }

    /** Advances virtual time with a tick every {@code scanInterval}, starting now. */
    public void run(Duration time) {
        runUntil(() -> false, time);
    }

    /** Ticks until the condition holds. Returns the time taken, or empty if {@code limit} passed first. */
    public Optional<Duration> runUntil(BooleanSupplier condition, Duration limit) {
        Instant start = timeline.now();
        while (timeline.since(start).compareTo(limit) < 0) {
            tick();
            if (condition.getAsBoolean()) {
                return Optional.of(timeline.since(start));
            }
            pass(settings.get(GeneralOptions.SCAN_INTERVAL));
        }
        return Optional.empty();
    }

    /** Runs one tick now, and lets no time pass. */
    public void tick() {
        tick(ports, settings, invocation());
    }

    /** Runs a scheduled invocation, which scans only if a scan is due or the pending pods changed. */
    public Optional<ScanResult> tick(Ports through, Settings under, Invocation invocation) {
        State state = through.store().load(invocation.deadline()).state();
        return Tick.callsForScan(state, through.cluster(), invocation.clock().instant(), invocation.deadline())
                ? Optional.of(scan(through, under, invocation))
                : Optional.empty();
    }

    public ScanResult scan(Ports through, Settings under, Invocation invocation) {
        return scan(through, under, invocation, List.of());
    }

    public ScanResult scan(Ports through, Settings under, Invocation invocation, List<Interruption> received) {
        ScanResult result = Scan.run(through, under, invocation, received);
        if (result instanceof ScanResult.Completed completed) {
            timeline.record(new ScanCompleted(invocation.id(), completed));
        }
        return result;
    }

    /** Creates an invocation that starts now and has no clock skew. */
    public Invocation invocation() {
        return invocation(INVOCATION_TIME);
    }

    public Invocation invocation(Duration timeLimit) {
        Instant start = timeline.now();
        return new Invocation(
                "scan " + ++invocations, mode, timeline.clock(), () -> timeLimit.minus(timeline.since(start)));
    }

    public Timeline timeline() {
        return timeline;
    }

    public SimulatedCluster cluster() {
        return cluster;
    }
}
