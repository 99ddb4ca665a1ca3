package dev.outrigger.runtime.function;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.report.Changes;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Interruption;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes a scan's report as log lines. */
final class ScanLog {
    private static final int QUIET_TICKS_FROM = 1;
    private static final int EVERY_REASON_FROM = 4;

    private final Log log;
    /** The notices of the previous scan. A notice is logged only when it first appears. */
    private Set<Reason> previousNotices = Set.of();

    /** Likewise, a roll is logged only when its line changes. */
    private Set<String> previousRolls = Set.of();

    ScanLog(Log log) {
        this.log = log;
    }

    void quietTick(Settings settings) {
        if (settings.get(GeneralOptions.VERBOSITY) >= QUIET_TICKS_FROM) {
            write(Log.Level.INFO, "no scan is due", "event", "quiet");
        }
    }

    void yielded(ScanResult.Yielded result) {
        write(Log.Level.INFO, result.message(), "event", "yielded");
    }

    /** Logs the message only for Outrigger's own exceptions, since others may contain a secret. */
    void failed(String event, RuntimeException failure) {
        boolean ours = failure instanceof BadInputException || failure instanceof ServiceException;
        write(
                Log.Level.ERROR,
                ours
                        ? String.valueOf(failure.getMessage())
                        : "unexpected " + failure.getClass().getName(),
                "event",
                event);
    }

    void completed(ScanResult.Completed scan, Settings settings, List<Metric.Value> metrics) {
        Report report = scan.report();
        notices(report.notices());
        if (scan.mode() != Mode.ACT) {
            planned(report.changes());
        }
        report.changes().waves().forEach(wave -> wave(wave, scan.mode()));
        actions(report.actions());
        rolls(report.rolls());
        if (settings.get(GeneralOptions.VERBOSITY) >= EVERY_REASON_FROM) {
            for (NodeReport node : report.nodes().all()) {
                node.reasons().forEach(why -> reason(Log.Level.INFO, "nodeStays", node.name(), why));
            }
            for (PodDecision pod : report.pendingPods().all()) {
                pod.reasons()
                        .forEach(why ->
                                reason(Log.Level.INFO, "podWaits", pod.pod().key(), why));
            }
        }
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("event", "scan");
        summary.put("mode", Words.spelling(scan.mode()));
        metrics.stream()
                .filter(value -> value.group() == null)
                .forEach(value -> summary.put(Words.spelling(value.metric()), value.amount()));
        log.write(Log.Level.INFO, "scan completed", summary);
    }

    void notices(List<Reason> notices) {
        notices.stream()
                .filter(notice -> !previousNotices.contains(notice))
                .forEach(notice -> reason(Log.Level.WARN, "notice", "", notice));
        previousNotices = Set.copyOf(notices);
    }

    void actions(List<Action> actions) {
        for (Action action : actions) {
            write(
                    Report.isFailure(action) ? Log.Level.WARN : Log.Level.INFO,
                    action.message(),
                    "event",
                    Words.spelling(action.kind()),
                    "nodeGroup",
                    action.group(),
                    "subject",
                    action.subject(),
                    "count",
                    action.count());
        }
    }

    void interruption(Interruption interruption) {
        write(
                Log.Level.INFO,
                interruption.describe(),
                "event",
                "interruption",
                "subject",
                interruption.instanceId(),
                "kind",
                Words.spelling(interruption.kind()));
    }

    private void wave(Changes.NodeReplacement wave, Mode mode) {
        write(
                Log.Level.INFO,
                (mode == Mode.ACT ? "" : "would start ") + wave.description(),
                "event",
                mode == Mode.ACT ? "replacing" : "wouldReplace",
                "cause",
                Words.spelling(wave.reason()),
                "count",
                wave.remove().size());
    }

    private void rolls(List<RollStatus> rolls) {
        Set<String> lines = new HashSet<>();
        for (RollStatus roll : rolls) {
            String codes = roll.holds().stream().map(hold -> hold.code().code()).collect(Collectors.joining(","));
            String line = roll.group() + roll.describe() + codes;
            lines.add(line);
            if (!previousRolls.contains(line)) {
                write(
                        roll.halts().isEmpty() ? Log.Level.INFO : Log.Level.WARN,
                        roll.describe()
                                + roll.holds().stream()
                                        .map(hold -> "; " + hold.message())
                                        .collect(Collectors.joining()),
                        "event",
                        "roll",
                        "nodeGroup",
                        roll.group(),
                        "due",
                        roll.due(),
                        "inProgress",
                        roll.inProgress(),
                        "replaced",
                        roll.replaced(),
                        "codes",
                        codes);
            }
        }
        previousRolls = lines;
    }

    private void planned(Changes changes) {
        for (Changes.PoolLaunch launch : changes.launches()) {
            write(
                    Log.Level.INFO,
                    "would launch " + launch.describe() + ": " + launch.why(),
                    "event",
                    "wouldLaunch",
                    "nodeGroup",
                    launch.pool(),
                    "instanceType",
                    launch.offering().instanceType(),
                    "count",
                    launch.count());
        }
        for (Changes.SizeChange resize : changes.resizes()) {
            write(
                    Log.Level.INFO,
                    "would resize " + resize.group() + " from " + resize.from() + " to " + resize.to() + ": "
                            + resize.why(),
                    "event",
                    "wouldResize",
                    "nodeGroup",
                    resize.group(),
                    "from",
                    resize.from(),
                    "to",
                    resize.to());
        }
        for (Changes.NodeRemoval removal : changes.removals()) {
            write(
                    Log.Level.INFO,
                    "would remove " + removal.subject() + " from " + removal.group(),
                    "event",
                    "wouldRemove",
                    "nodeGroup",
                    removal.group(),
                    "subject",
                    removal.subject(),
                    "cause",
                    Words.spelling(removal.reason()));
        }
    }

    private void reason(Log.Level level, String event, String subject, Reason reason) {
        write(
                level,
                reason.message(),
                "event",
                event,
                "subject",
                subject,
                "code",
                reason.code().code(),
                "object",
                Objects.toString(reason.object(), ""),
                "fix",
                reason.fix());
    }

    private void write(Log.Level level, String message, Object... namesAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int index = 0; index < namesAndValues.length; index += 2) {
            if (!namesAndValues[index + 1].equals("")) {
                fields.put(namesAndValues[index].toString(), namesAndValues[index + 1]);
            }
        }
        log.write(level, message, fields);
    }
}
