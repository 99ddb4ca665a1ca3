package dev.outrigger.runtime.function;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.port.Check;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.port.StateStore;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.Scan;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.scan.Tick;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.State;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.Doctor;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.Setup;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a function does for one cluster, on any cloud. Keep it between invocations, and call it from one thread at a
 * time. Making it reads nothing. A failure is logged, counted and thrown on.
 */
public final class ClusterFunction {
    /**
     * How a tick ended.
     *
     * @param busy pods are pending or an operation is open, so the next tick is worth staying up for
     */
    public record Ticked(boolean scanned, boolean busy, Duration scanInterval) {}

    private record Connected(Setup setup, Adapters adapters) {}

    private final Host host;
    private final StateStore store;
    private final ScanLog log;
    private @Nullable Connected warm;

    public ClusterFunction(Host host) {
        this.host = host;
        this.store = new JsonStateStore(host.store());
        this.log = new ScanLog(host.log());
    }

    /** From the configuration as it is now, for an entry that schedules the minute's ticks before it runs one. */
    public Duration scanInterval(Deadline deadline) {
        return counted(deadline, () -> host.setup().apply(deadline).settings().get(GeneralOptions.SCAN_INTERVAL));
    }

    /**
     * A timed invocation, which scans only if something calls for it. While the function is warm, a quiet one reads the
     * store and the unschedulable pods, and nothing else.
     *
     * @param id unique to this call
     */
    public Ticked tick(String id, Deadline deadline) {
        return counted(deadline, () -> {
            Connected earlier = warm;
            Connected connected = earlier != null ? earlier : connect(deadline);
            State state = store.load(deadline).state();
            boolean scanned = false;
            if (Tick.callsForScan(
                    state, connected.adapters().cluster(), host.clock().instant(), deadline)) {
                connected = earlier != null ? connect(deadline) : connected;
                if (scan(connected, id, deadline) instanceof ScanResult.Completed completed) {
                    state = completed.state();
                    scanned = true;
                }
            } else {
                log.quietTick(connected.setup().settings());
            }
            return new Ticked(
                    scanned,
                    state.hasOpenOperations()
                            || !state.cadence().pendingDigest().isEmpty(),
                    connected.setup().settings().get(GeneralOptions.SCAN_INTERVAL));
        });
    }

    /** A manual invocation, which always runs. The reply is JSON in UTF-8. */
    public byte[] invoke(Payload payload, String id, int mostReplyBytes, Deadline deadline) {
        if (payload instanceof Payload.DryRun dryRun) {
            return JsonReport.within(mostReplyBytes, dryRun(dryRun.trial(), id, deadline));
        }
        if (payload instanceof Payload.Diagnosis) {
            return diagnose(List.of(), deadline);
        }
        return JsonReport.within(mostReplyBytes, counted(deadline, () -> scan(connect(deadline), id, deadline)));
    }

    /** The reply to {@code doctor}, with the findings that the entry has made about its own parts at the end. */
    public byte[] diagnose(List<Check> own, Deadline deadline) {
        disconnect();
        List<Check> checks = new ArrayList<>(
                Doctor.examine(() -> host.setup().apply(deadline), host.connector(), host.store(), deadline));
        checks.addAll(own);
        StringWriter reply = new StringWriter();
        JsonReport.write(checks, reply);
        return reply.toString().getBytes(StandardCharsets.UTF_8);
    }

    private Connected connect(Deadline deadline) {
        Setup setup = host.setup().apply(deadline);
        Connected connected = new Connected(setup, host.connector().connect(setup.settings(), deadline));
        warm = connected;
        return connected;
    }

    private ScanResult scan(Connected connected, String id, Deadline deadline) {
        Settings settings = connected.setup().settings();
        long start = System.nanoTime();
        ScanResult result = run(
                connected.adapters().ports(store, connected.setup().mode()),
                settings,
                new Invocation(id, connected.setup().mode(), host.clock(), deadline));
        if (result instanceof ScanResult.Completed completed) {
            List<Metric.Value> metrics =
                    ScanMetrics.of(completed, settings, Duration.ofNanos(System.nanoTime() - start));
            log.completed(completed, settings, metrics);
            emit(metrics, deadline);
        } else if (result instanceof ScanResult.Yielded yielded) {
            log.yielded(yielded);
        }
        return result;
    }

    /** It emits no metric, so that trying things can neither raise an alarm nor quieten one. */
    private ScanResult dryRun(String trial, String id, Deadline deadline) {
        Settings own = host.setup().apply(deadline).settings();
        Settings settings = trial.isBlank() ? own : Configuration.parse("settings", trial, own);
        warm = null;
        Ports ports = host.connector().connect(settings, deadline).ports(store, Mode.DRY_RUN);
        return run(ports, settings, new Invocation(id, Mode.DRY_RUN, host.clock(), deadline));
    }

    /** A function has no stderr, so keys that mean nothing to it are told among the scan's notices. */
    private static ScanResult run(Ports ports, Settings settings, Invocation invocation) {
        ScanResult result = Scan.run(ports, settings, invocation);
        if (!(result instanceof ScanResult.Completed scan)) {
            return result;
        }
        List<Reason> notices = Stream.concat(
                        scan.notices().stream(), settings.notices().stream().map(ReasonCode.CONFIGURATION::because))
                .distinct()
                .toList();
        return new ScanResult.Completed(
                scan.mode(), scan.cluster(), scan.plan(), scan.actions(), notices, scan.state());
    }

    private <T> T counted(Deadline deadline, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            // A credential may have been rotated, or an address changed.
            disconnect();
            log.failed("scanFailed", failure);
            emit(List.of(Metric.SCAN_SUCCEEDED.of(0)), deadline);
            throw failure;
        }
    }

    private void disconnect() {
        warm = null;
        host.connector().disconnect();
    }

    private void emit(List<Metric.Value> values, Deadline deadline) {
        try {
            host.metrics().emit(values, deadline);
        } catch (BadInputException | ServiceException failure) {
            log.failed("metricsFailed", failure);
        }
    }
}
