package dev.outrigger.runtime.metrics;

import java.util.Map;

/** The metrics for OTLP and Prometheus. One that means the same as one of Cluster Autoscaler's has its name and labels. */
public enum Instrument {
    SAFE_TO_AUTOSCALE(
            "cluster_autoscaler_cluster_safe_to_autoscale", Type.GAUGE, "0 while too many nodes are unready to scale."),
    NODES("cluster_autoscaler_nodes_count", Type.GAUGE, "Nodes, by state."),
    NODE_GROUPS("cluster_autoscaler_node_groups_count", Type.GAUGE, "Managed node groups and node pools."),
    UNSCHEDULABLE_PODS(
            "cluster_autoscaler_unschedulable_pods_count", Type.GAUGE, "Pending pods that should get a node."),
    UNNEEDED_NODES(
            "cluster_autoscaler_unneeded_nodes_count", Type.GAUGE, "Nodes that can be removed, now or after a wait."),
    LAST_ACTIVITY(
            "cluster_autoscaler_last_activity", Type.GAUGE, "When the last scan succeeded, in seconds since 1970."),
    GROUP_MIN("cluster_autoscaler_node_group_min_count", Type.GAUGE, "A group's minimum size."),
    GROUP_MAX("cluster_autoscaler_node_group_max_count", Type.GAUGE, "A group's maximum size."),
    GROUP_TARGET("cluster_autoscaler_node_group_target_count", Type.GAUGE, "A group's target size."),
    SCALED_UP("cluster_autoscaler_scaled_up_nodes_total", Type.COUNTER, "Nodes requested."),
    SCALED_DOWN("cluster_autoscaler_scaled_down_nodes_total", Type.COUNTER, "Nodes terminated, by reason."),
    FAILED_SCALE_UPS(
            "cluster_autoscaler_failed_scale_ups_total",
            Type.COUNTER,
            "Scale-ups that the cloud refused or did not fill."),
    EVICTED_PODS("cluster_autoscaler_evicted_pods_total", Type.COUNTER, "Pods evicted, except those of DaemonSets."),
    SCAN_SUCCEEDED("outrigger_scan_succeeded", Type.GAUGE, "0 if the last invocation failed."),
    HALTED("outrigger_halted", Type.GAUGE, "1 while scaling is paused, halted or has no group."),
    BAD_CONFIGURATION(
            "outrigger_bad_configuration", Type.GAUGE, "1 while the configuration is invalid or cannot be read."),
    FAILING_GROUPS("outrigger_failing_groups", Type.GAUGE, "Groups that keep failing to launch, or cannot be read."),
    LONGEST_PENDING(
            "outrigger_longest_pending_seconds", Type.GAUGE, "The age of the oldest pod that should get a node."),
    BLOCKED_NODES("outrigger_blocked_nodes", Type.GAUGE, "Under-used nodes that something keeps."),
    DUE_NODES(
            "outrigger_due_nodes",
            Type.GAUGE,
            "Nodes that should be replaced, by cause: drifted, expired, faulty or interrupted."),
    HOURLY_COST("outrigger_hourly_cost", Type.GAUGE, "What a group's priced instances cost in an hour."),
    SCAN_TIME("outrigger_scan_duration_seconds", Type.GAUGE, "How long the last scan took."),
    MEMORY("outrigger_memory_bytes", Type.GAUGE, "The memory that the JVM has committed."),
    TIME_TO_SCHEDULE(
            "outrigger_time_to_schedule_seconds",
            Type.HISTOGRAM,
            "For pods that waited for a new node, the time from their creation until it was ready.");

    public enum Type {
        GAUGE,
        COUNTER,
        HISTOGRAM
    }

    private final String label;
    private final Type type;
    private final String help;

    Instrument(String label, Type type, String help) {
        this.label = label;
        this.type = type;
        this.help = help;
    }

    public String label() {
        return label;
    }

    public Type type() {
        return type;
    }

    public String help() {
        return help;
    }

    public Point of(double value) {
        return new Point.Amount(this, Map.of(), value);
    }

    public Point of(String attribute, String name, double value) {
        return new Point.Amount(this, Map.of(attribute, name), value);
    }
}
