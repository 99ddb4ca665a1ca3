package dev.outrigger.engine.config;

import static dev.outrigger.engine.config.ValueType.BOOLEAN;
import static dev.outrigger.engine.config.ValueType.COUNT;
import static dev.outrigger.engine.config.ValueType.DURATION;
import static dev.outrigger.engine.config.ValueType.INTEGER;
import static dev.outrigger.engine.config.ValueType.KEY;
import static dev.outrigger.engine.config.ValueType.RANGE;

import java.time.Duration;
import java.util.List;

/** Options for the scan interval, cluster-wide limits and reporting. */
public final class GeneralOptions {
    public static final int MOST_HISTORY_DAYS = 400;

    static final Section SECTION = new Section("General");

    public static final Option<Duration> SCAN_INTERVAL = SECTION.add(
            "scanInterval",
            DURATION.where(interval -> interval.toSeconds() >= 1, "must be at least 1s"),
            "10s",
            "Time between ticks. A tick runs a scan only if one is needed.");
    public static final Option<Pause> PAUSED = SECTION.add(
            "paused",
            ValueType.PAUSE,
            "false",
            "With true, starts nothing and aborts open drains. `scale-up` only adds no node, and `scale-down` only removes none.");
    public static final Option<Boolean> IGNORE_RIVALS = SECTION.add(
            "ignoreRivals",
            BOOLEAN,
            "false",
            "Acts even while another autoscaler runs, as when each has groups of its own.");
    public static final Option<String> INSTALLATION = SECTION.add(
            "installation",
            KEY,
            "outrigger",
            "The owner written in node marks. Two installations on one cluster need different names.");
    public static final Option<Integer> MAX_NODES_TOTAL = SECTION.add(
            "maxNodesTotal",
            COUNT,
            "0",
            "The maximum number of nodes in the cluster, in groups or not; 0 for no limit.");
    public static final Option<Range> CORES_TOTAL =
            SECTION.add("coresTotal", RANGE, "0:320000", "Bounds on the cluster's cores.");
    public static final Option<Range> MEMORY_TOTAL =
            SECTION.add("memoryTotal", RANGE, "0:6400000", "Bounds on the cluster's memory, in GiB.");
    public static final Option<List<GpuLimit>> GPU_TOTAL = SECTION.add(
            "gpuTotal",
            ValueType.scalar("type:min:max", GeneralOptions::gpuLimit).distinct(ValueType::list, GpuLimit::type),
            "",
            "Bounds on the cluster's GPUs of a type: an accelerator label's value, or a resource name.");
    public static final Option<Integer> OK_TOTAL_UNREADY_COUNT =
            SECTION.add("okTotalUnreadyCount", COUNT, "3", "Up to this many unready nodes never halt scaling.");
    public static final Option<Double> MAX_TOTAL_UNREADY_PERCENTAGE = SECTION.add(
            "maxTotalUnreadyPercentage",
            ValueType.number(100),
            "45",
            "With a larger share of unready nodes, all scaling halts.");
    public static final Option<Integer> EXPENDABLE_PODS_PRIORITY_CUTOFF = SECTION.add(
            "expendablePodsPriorityCutoff",
            INTEGER,
            "-10",
            "Pods below this priority trigger no scale-up, and need not fit elsewhere in a scale-down.");
    public static final Option<List<String>> COMPATIBLE_SCHEDULERS = SECTION.add(
            "compatibleSchedulers",
            KEY.list(),
            "gke.io/optimize-utilization-scheduler",
            "Schedulers that filter nodes as the default one does, so that their pods may be moved.");
    public static final Option<List<String>> STARTUP_TAINT =
            SECTION.add("startupTaint", KEY.list(), "", "Taint keys that mean a node is still starting.");
    public static final Option<List<String>> STARTUP_TAINT_PREFIX =
            SECTION.add("startupTaintPrefix", KEY.list(), "", "Taint key prefixes that mean a node is still starting.");
    public static final Option<List<String>> IGNORE_TAINT =
            SECTION.add("ignoreTaint", KEY.list(), "", "An older name for `startupTaint`; both lists apply.");
    public static final Option<List<String>> STATUS_TAINT = SECTION.add(
            "statusTaint", KEY.list(), "", "Taint keys that a new node will not have, on nodes that count as ready.");
    public static final Option<String> NAMESPACE =
            SECTION.add("namespace", KEY, "kube-system", "Where the status and priority expander ConfigMaps are.");
    public static final Option<Boolean> WRITE_STATUS_CONFIGMAP =
            SECTION.add("writeStatusConfigmap", BOOLEAN, "true", "Writes the status ConfigMap.");
    public static final Option<String> STATUS_CONFIG_MAP_NAME =
            SECTION.add("statusConfigMapName", KEY, "cluster-autoscaler-status", "The name of the status ConfigMap.");
    public static final Option<Boolean> RECORD_DUPLICATED_EVENTS = SECTION.add(
            "recordDuplicatedEvents", BOOLEAN, "false", "Records an event again in each scan that it applies to.");
    public static final Option<Boolean> EMIT_PER_NODEGROUP_METRICS =
            SECTION.add("emitPerNodegroupMetrics", BOOLEAN, "false", "Adds metrics for each group, which are billed.");
    public static final Option<String> OTLP_ENDPOINT = SECTION.add(
            "otlpEndpoint",
            ValueType.TEXT.where(
                    GeneralOptions::isEndpoint,
                    "must be an http:// or https:// address with no password or query, such as https://collector.example:4318"),
            "",
            "Where each scan sends its [metrics](monitoring.md) by OTLP/HTTP. `/v1/metrics` is added unless the address ends in it.");

    public static final Option<Integer> HISTORY_DAYS = SECTION.add(
            "historyDays",
            ValueType.countUpTo(MOST_HISTORY_DAYS),
            "30",
            "How long the [history](history.md) of actions and costs is kept; 0 records none.");

    public static final Option<Integer> VERBOSITY = SECTION.add(
            "v",
            COUNT,
            "0",
            "From 1, a function logs quiet ticks; from 4, every node that stays and every pod that gets no node, with the reasons.");

    private GeneralOptions() {}

    /** The configuration is no place for a secret, and headers have their own. */
    private static boolean isEndpoint(String text) {
        return text.isEmpty()
                || text.matches(
                        "https?://([A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?(/[A-Za-z0-9._~/-]*)?");
    }

    private static GpuLimit gpuLimit(String text) {
        List<String> fields = Scalars.fields(text, "type:min:max");
        return new GpuLimit(fields.get(0), Scalars.range(fields.get(1), fields.get(2), ValueType.LARGEST_BOUND));
    }
}
