package dev.outrigger.runtime.function;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.Mode;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Reads each {@link Metric} from a report. */
final class ScanMetrics {
    private static final Set<ReasonCode> EXPECTED_IN_A_TRIAL =
            EnumSet.of(ReasonCode.OTHER_AUTOSCALER_RUNNING, ReasonCode.CLUSTER_UNHEALTHY);

    private ScanMetrics() {}

    /** {@code mode} is the one that the function is set to. */
    static List<Metric.Value> of(Report report, Mode mode, Settings settings, Duration scanTime) {
        // In a trial the other autoscaler answers for pending pods and failed launches, so only what spoils the trial
        // itself raises an alarm.
        boolean trial = mode == Mode.OBSERVE
                && !report.notices(ReasonCode.OTHER_AUTOSCALER_RUNNING).isEmpty();
        boolean halted = report.halts().stream().anyMatch(halt -> !trial || !EXPECTED_IN_A_TRIAL.contains(halt.code()));
        List<Long> pendingSeconds = report.pendingPods().needingNodes().stream()
                .map(pod -> Duration.between(pod.created(), report.now()).toSeconds())
                .toList();
        List<Metric.Value> values = new ArrayList<>(List.of(
                Metric.SCAN_SUCCEEDED.of(1),
                Metric.HALTED.of(halted ? 1 : 0),
                Metric.BAD_CONFIGURATION.of(
                        report.notices(ReasonCode.BAD_CONFIGURATION).isEmpty() ? 0 : 1),
                Metric.FAILING_GROUPS.of(
                        trial ? report.notices(ReasonCode.GROUP_UNREADABLE).size() : report.failingGroups()),
                Metric.PENDING_PODS.of(pendingSeconds.size()),
                Metric.LONGEST_PENDING.of(pendingSeconds.stream().reduce(0L, Math::max)),
                Metric.NODES.of(report.nodes().size()),
                Metric.UNNEEDED_NODES.of(report.nodes().removable().size()),
                Metric.BLOCKED_NODES.of(
                        report.nodes().matching(NodeReport::needsUnblocking).size()),
                Metric.DUE_NODES.of(report.nodes().due().size()),
                Metric.ACTIONS.of(report.instancesChanged()),
                Metric.FAILURES.of(
                        report.actions().stream().filter(Report::isFailure).count()),
                Metric.SCAN_TIME.of(scanTime.toMillis()),
                Metric.MEMORY.of(committedBytes() >> 20)));
        values.removeIf(value -> trial && value.metric() == Metric.LONGEST_PENDING);
        if (settings.get(GeneralOptions.EMIT_PER_NODEGROUP_METRICS)) {
            for (GroupReport entry : report.groups()) {
                GroupStatus group = entry.status();
                values.add(new Metric.Value(Metric.GROUP_MIN, group.min(), group.name()));
                values.add(new Metric.Value(Metric.GROUP_MAX, group.max(), group.name()));
                values.add(new Metric.Value(Metric.GROUP_TARGET, group.target(), group.name()));
                values.add(new Metric.Value(Metric.GROUP_FAILURES, group.failures(), group.name()));
            }
        }
        return values;
    }

    private static long committedBytes() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        return memory.getHeapMemoryUsage().getCommitted()
                + memory.getNonHeapMemoryUsage().getCommitted();
    }
}
