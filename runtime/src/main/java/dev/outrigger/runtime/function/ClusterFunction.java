package dev.outrigger.runtime.function;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.Scan;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.scan.Tick;
import dev.outrigger.engine.scan.Undo;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.State;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.Doctor;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.SavedInputs;
import dev.outrigger.runtime.Setup;
import dev.outrigger.runtime.history.HistoryWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cloud-independent part of a function, for one cluster. Keep it between invocations, and call it from one thread
 * at a time. The constructor does no I/O. A failure is logged, counted in the metrics and rethrown.
 */
public final class ClusterFunction {
    /**
     * How a tick ended.
     *
     * @param busy pods are getting nodes or a command is in progress, so the function should wait for the next tick
     */
    public record Ticked(boolean scanned, boolean busy, Duration scanInterval) {}

    private record Connected(EffectiveSetup effective, Adapters adapters) {
        Setup setup() {
            return effective.setup();
        }
    }

    private final Host host;
    private final StateStore store;
    private final HistoryWriter history;
    private final ScanLog log;
    private @Nullable Connected warm;

    /** Kept so that a failure can still be reported to the configured collector. */
    private Settings latestSettings = Settings.DEFAULTS;

    /** Whether the latest scan found pending pods that are about to get a node. */
    private boolean podsProgressing;

    /** Whether the latest read of the configuration failed. */
    private boolean badConfiguration;

    public ClusterFunction(Host host) {
        this.host = host;
        this.store = new JsonStateStore(host.store());
        this.history = new HistoryWriter(host.store().history());
        this.log = new ScanLog(host.log());
    }

    /** Reads the current interval, for an entry point that schedules a minute's ticks before it runs the first. */
    public Duration scanInterval(String id, Deadline deadline) {
        return reportingFailure(
                deadline, () -> setupOrUndo(id, deadline).setup().settings().get(GeneralOptions.SCAN_INTERVAL));
    }

    /**
     * A timed invocation, which scans only if a scan is due. In a warm function, a tick that does not scan reads only
     * the store and the unschedulable pods.
     *
     * @param id unique to this call
     */
    public Ticked tick(String id, Deadline deadline) {
        return reportingFailure(deadline, () -> {
            Connected earlier = warm;
            Connected connected = earlier != null ? earlier : connect(id, deadline);
            State state = store.load(deadline).state();
            boolean scanned = false;
            if (Tick.callsForScan(
                    connected.setup().mode(),
                    state,
                    connected.adapters().cluster(),
                    host.clock().instant(),
                    deadline)) {
                connected = earlier != null ? connect(id, deadline) : connected;
                if (scan(connected, id, List.of(), deadline) instanceof ScanResult.Completed completed) {
                    state = completed.state();
                    scanned = true;
                }
            } else {
                log.quietTick(connected.setup().settings());
            }
            return new Ticked(
                    scanned,
                    connected.setup().mode() == Mode.ACT
                            && (state.hasOpenCommands()
                                    || (podsProgressing
                                            && !state.cadence().pendingDigest().isEmpty())),
                    connected.setup().settings().get(GeneralOptions.SCAN_INTERVAL));
        });
    }

    /**
     * Acts on the cloud's interruption events at once. They may be repeats, or about other clusters' instances. While another invocation holds the
     * lease it waits, for up to half of its time.
     *
     * @return false if they are not stored yet, so that the caller must have them delivered again. That also goes for an exception
     */
    public boolean interrupt(List<Interruption> received, String id, Deadline deadline) {
        return reportingFailure(deadline, () -> {
            Connected connected = warm != null ? warm : connect(id, deadline);
            InterruptionIntake intake = new InterruptionIntake(store, host.clock(), deadline);
            List<Interruption> news = intake.newsAmong(
                    received, connected.setup().settings(), connected.adapters().cluster());
            news.forEach(log::interruption);
            return news.isEmpty()
                    || intake.onceLeaseIsFree(
                            () -> scan(connect(id, deadline), id, news, deadline) instanceof ScanResult.Completed);
        });
    }

    /** A manual invocation, which always runs. The reply is JSON in UTF-8. */
    public byte[] invoke(Payload payload, String id, int maxReplyBytes, Deadline deadline) {
        if (payload instanceof Payload.DryRun dryRun) {
            ScanResult.Completed scan = dryRun(dryRun, id, deadline);
            return dryRun.saveInputs()
                    ? SavedInputs.within(maxReplyBytes, scan)
                    : JsonReport.within(maxReplyBytes, scan);
        }
        if (payload instanceof Payload.Diagnosis) {
            return diagnose(List.of(), deadline);
        }
        return JsonReport.within(
                maxReplyBytes, reportingFailure(deadline, () -> scan(connect(id, deadline), id, List.of(), deadline)));
    }

    /** The reply to {@code doctor}. {@code own} are the entry point's checks, which come last. */
    public byte[] diagnose(List<Check> own, Deadline deadline) {
        disconnect();
        List<Check> checks = new ArrayList<>(
                Doctor.examine(() -> host.setup().read(deadline), host.connector(), host.store(), deadline));
        checks.addAll(own);
        StringWriter reply = new StringWriter();
        JsonReport.write(checks, reply);
        return reply.toString().getBytes(StandardCharsets.UTF_8);
    }

    private Connected connect(String id, Deadline deadline) {
        EffectiveSetup effective = setupOrUndo(id, deadline);
        Connected connected = new Connected(
                effective, host.connector().connect(effective.setup().settings(), deadline));
        warm = connected;
        return connected;
    }

    private EffectiveSetup readSetup(Deadline deadline) {
        return EffectiveSetup.read(
                host.setup(), () -> store.load(deadline).state().lastGood(), deadline);
    }

    /** Reads the setup. If there is no usable one, aborts open drains as a pause would, and throws. */
    private EffectiveSetup setupOrUndo(String id, Deadline deadline) {
        try {
            EffectiveSetup effective = readSetup(deadline);
            badConfiguration = effective.isLastGood();
            latestSettings = effective.setup().settings();
            return effective;
        } catch (EffectiveSetup.Missing missing) {
            badConfiguration = true;
            try {
                if (missing.mode == Mode.ACT || (missing.mode == Mode.OBSERVE && hasActed(deadline))) {
                    Settings settings = new InvalidConfiguration(missing.text).forReachingNodes(host.setup());
                    Undo.Result undone = undo(host.connector().connect(settings, deadline), settings, id, deadline);
                    log.notices(undone.notices());
                    log.actions(undone.actions());
                }
            } catch (BadInputException | ServiceException failure) {
                log.failed("undoFailed", failure);
            }
            throw missing.fault;
        }
    }

    /**
     * A function that has never acted must not remove taints, which may belong to another installation. State from a
     * release that stored no last good configuration shows earlier actions only by its open removals.
     */
    private boolean hasActed(Deadline deadline) {
        State state = store.load(deadline).state();
        return state.actingSince() != null
                || (state.lastGood() == null && !state.removals().isEmpty());
    }

    private Undo.Result undo(Adapters adapters, Settings settings, String id, Deadline deadline) {
        return Undo.run(adapters.cluster(), store, settings, new Invocation(id, Mode.ACT, host.clock(), deadline));
    }

    private ScanResult scan(Connected connected, String id, List<Interruption> received, Deadline deadline) {
        Settings settings = connected.setup().settings();
        Mode mode = connected.setup().mode();
        long start = System.nanoTime();
        Undo.Result undone = mode == Mode.OBSERVE && hasActed(deadline)
                ? undo(connected.adapters(), settings, id, deadline)
                : Undo.Result.NOTHING;
        Ports ports = connected
                .adapters()
                .ports(storingSetup(connected.effective()), mode)
                .recordingTo(history);
        ScanResult result = Scan.run(ports, settings, new Invocation(id, mode, host.clock(), deadline), received);
        if (result instanceof ScanResult.Completed scan) {
            ScanResult.Completed completed = amended(
                    scan, undone.actions(), Lists.join(connected.effective().notices(), undone.notices()), settings);
            List<Metric.Value> metrics =
                    ScanMetrics.of(completed.report(), mode, settings, Duration.ofNanos(System.nanoTime() - start));
            podsProgressing = hasProgressingPods(completed, settings);
            log.completed(completed, settings, metrics);
            emit(() -> host.metrics().emit(metrics, deadline));
            emit(() -> host.exporter()
                    .export(ScanMeasurements.of(completed, metrics, host.clock().instant()), settings, deadline));
            return completed;
        }
        log.yielded((ScanResult.Yielded) result);
        return result;
    }

    /** Adds the setup to the scan's own state writes, which saves a write and avoids a race with them. */
    private StateStore storingSetup(EffectiveSetup effective) {
        Instant actingSince =
                effective.setup().mode() == Mode.ACT ? host.clock().instant() : null;
        return new StateStore() {
            @Override
            public Stored load(Deadline deadline) {
                return store.load(deadline);
            }

            @Override
            public Optional<String> save(State state, @Nullable String expectedVersion, Deadline deadline) {
                State marked = state.actingSince() == null ? state.withActingSince(actingSince) : state;
                return store.save(marked.withLastGood(effective.lastGood()), expectedVersion, deadline);
            }
        };
    }

    /** Ignores pods that have been pending for longer than a node may take to start, as they are probably stuck. */
    private static boolean hasProgressingPods(ScanResult.Completed scan, Settings settings) {
        Instant oldest = scan.report().now().minus(settings.get(ScaleUpOptions.MAX_NODE_PROVISION_TIME));
        return scan.mode() == Mode.ACT && scan.report().pendingPods().anyProgressingSince(oldest);
    }

    /** A dry run emits no metrics, so that it can neither raise nor clear an alarm. */
    private ScanResult.Completed dryRun(Payload.DryRun request, String id, Deadline deadline) {
        warm = null;
        EffectiveSetup effective;
        try {
            effective = readSetup(deadline);
        } catch (EffectiveSetup.Missing missing) {
            throw missing.fault;
        }
        Settings own = effective.setup().settings();
        Settings settings = request.trial().isBlank() ? own : Configuration.parse("settings", request.trial(), own);
        Ports ports = host.connector().connect(settings, deadline).ports(store, Mode.DRY_RUN);
        // Only an acting scan can yield to another invocation.
        ScanResult.Completed scan = (ScanResult.Completed)
                Scan.run(ports, settings, new Invocation(id, Mode.DRY_RUN, host.clock(), deadline));
        return amended(
                request.unpaused() ? ScanResult.Completed.dryRun(scan.inputs().unpaused()) : scan,
                List.of(),
                effective.notices(),
                settings);
    }

    /** Adds the function's own actions and notices, and those on ignored keys, since it has no stderr. */
    private static ScanResult.Completed amended(
            ScanResult.Completed scan, List<Action> actions, List<Reason> own, Settings settings) {
        List<Reason> notices = Stream.concat(
                        Lists.join(own, scan.notices()).stream(),
                        settings.notices().stream().map(ReasonCode.CONFIGURATION::because))
                .distinct()
                .toList();
        return scan.amended(actions, notices);
    }

    private <T> T reportingFailure(Deadline deadline, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            // Reconnect next time, in case a credential was rotated or an address changed.
            disconnect();
            log.failed("scanFailed", failure);
            List<Metric.Value> metrics = badConfiguration
                    ? List.of(Metric.SCAN_SUCCEEDED.of(0), Metric.BAD_CONFIGURATION.of(1))
                    : List.of(Metric.SCAN_SUCCEEDED.of(0));
            emit(() -> host.metrics().emit(metrics, deadline));
            emit(() -> host.exporter()
                    .export(ScanMeasurements.ofFailure(metrics, host.clock().instant()), latestSettings, deadline));
            throw failure;
        }
    }

    private void disconnect() {
        warm = null;
        host.connector().disconnect();
    }

    private void emit(Runnable sending) {
        try {
            sending.run();
        } catch (BadInputException | ServiceException failure) {
            log.failed("metricsFailed", failure);
        }
    }
}
