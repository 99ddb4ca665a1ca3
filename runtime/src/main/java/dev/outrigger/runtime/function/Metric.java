package dev.outrigger.runtime.function;

import dev.outrigger.engine.ports.Deadline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The metrics for alarms and dashboards. Each is billed, so there are few. A dry run emits none. */
public enum Metric {
    /** One for a completed scan, zero for a failed invocation. */
    SCAN_SUCCEEDED("ScanSucceeded", Unit.COUNT),
    /** One while scaling is paused, has no group, or is halted by another autoscaler, an outage, a wrong cluster or an incomplete read. */
    HALTED("Halted", Unit.COUNT),
    /** One while the stored configuration is invalid or cannot be read. */
    BAD_CONFIGURATION("BadConfiguration", Unit.COUNT),
    /** Groups that failed to launch twice in a row, cannot be read, whose size someone keeps resetting, or whose roll is halted. */
    FAILING_GROUPS("FailingGroups", Unit.COUNT),
    /** Pending pods, except those that Outrigger ignores or that a schedule keeps pending. */
    PENDING_PODS("PendingPods", Unit.COUNT),
    /** The age of the oldest pod that {@link #PENDING_PODS} counts. */
    LONGEST_PENDING("LongestPending", Unit.SECONDS),
    NODES("Nodes", Unit.COUNT),
    /** Nodes that can be removed, now or after a wait. */
    UNNEEDED_NODES("UnneededNodes", Unit.COUNT),
    /** Under-used managed nodes that stay for a reason other than starting or their group's minimum size. */
    BLOCKED_NODES("BlockedNodes", Unit.COUNT),
    /** Nodes that are drifted, expired, faulty or interrupted, whether or not they are being replaced. */
    DUE_NODES("DueNodes", Unit.COUNT),
    /** Nodes requested plus instances terminated. */
    ACTIONS("Actions", Unit.COUNT),
    /** Failed scale-ups, failed terminations and aborted drains. */
    FAILURES("Failures", Unit.COUNT),
    SCAN_TIME("ScanTime", Unit.MILLISECONDS),
    /** The heap and non-heap memory that the JVM has committed. */
    MEMORY("Memory", Unit.MEGABYTES),

    // For each group, under emitPerNodegroupMetrics.
    GROUP_MIN("GroupMin", Unit.COUNT),
    GROUP_MAX("GroupMax", Unit.COUNT),
    GROUP_TARGET("GroupTarget", Unit.COUNT),
    GROUP_FAILURES("GroupFailures", Unit.COUNT);

    public enum Unit {
        COUNT,
        SECONDS,
        MILLISECONDS,
        MEGABYTES
    }

    /** The group is absent for the cluster as a whole. */
    public record Value(
            Metric metric, long amount, @Nullable String group) {}

    /** Sends one invocation's values to the cloud. A failure here is logged, and fails no scan. */
    @FunctionalInterface
    public interface Sink {
        void emit(List<Value> values, Deadline deadline);
    }

    private final String label;
    private final Unit unit;

    Metric(String label, Unit unit) {
        this.label = label;
        this.unit = unit;
    }

    /** The name that alarms use. */
    public String label() {
        return label;
    }

    public Unit unit() {
        return unit;
    }

    Value of(long amount) {
        return new Value(this, amount, null);
    }
}
