package dev.outrigger.engine.config;

import static dev.outrigger.engine.config.ValueType.BOOLEAN;
import static dev.outrigger.engine.config.ValueType.DURATION;
import static dev.outrigger.engine.config.ValueType.KEY;
import static dev.outrigger.engine.config.ValueType.RATIO;

import java.time.Duration;
import java.util.List;

/** When and where the cluster grows. */
public final class ScaleUpOptions {
    static final Section SECTION = new Section("Scale-up");

    public static final Option<List<ExpanderName>> EXPANDER = SECTION.add(
            "expander",
            ValueType.choice(ExpanderName.class)
                    .distinct(ValueType::list, ValueType::spelling)
                    .where(chain -> !chain.isEmpty(), "has no value")
                    .where(ScaleUpOptions::isValidChain, "may have cheapest only alone, or as priority,cheapest"),
            "cheapest",
            "How to choose the groups to grow. Each later one breaks the ties of those before it.");
    public static final Option<Boolean> BALANCE_SIMILAR_NODE_GROUPS = SECTION.add(
            "balanceSimilarNodeGroups", BOOLEAN, "false", "Balances scale-ups among similar groups, smallest first.");
    public static final Option<List<String>> BALANCING_IGNORE_LABEL =
            SECTION.add("balancingIgnoreLabel", KEY.list(), "", "Further labels in which similar groups may differ.");
    public static final Option<List<String>> BALANCING_LABEL = SECTION.add(
            "balancingLabel",
            KEY.list(),
            "",
            "Groups are similar when they agree on these labels, whatever else differs.");
    public static final Option<Double> MEMORY_DIFFERENCE_RATIO = SECTION.add(
            "memoryDifferenceRatio", RATIO, "0.015", "How far the memory capacity of similar groups may differ.");
    public static final Option<Double> MAX_ALLOCATABLE_DIFFERENCE_RATIO = SECTION.add(
            "maxAllocatableDifferenceRatio", RATIO, "0.05", "How far their allocatable resources may differ.");
    public static final Option<Double> MAX_FREE_DIFFERENCE_RATIO = SECTION.add(
            "maxFreeDifferenceRatio", RATIO, "0.05", "How far their free resources, after DaemonSet pods, may differ.");
    public static final Option<Boolean> ENFORCE_NODE_GROUP_MIN_SIZE = SECTION.add(
            "enforceNodeGroupMinSize",
            BOOLEAN,
            "false",
            "Grows a group that is below its minimum even with no pod pending.");
    public static final Option<Boolean> SCALE_UP_FROM_ZERO =
            SECTION.add("scaleUpFromZero", BOOLEAN, "true", "Grows even when the cluster has no ready node.");
    public static final Option<Duration> NEW_POD_SCALE_UP_DELAY =
            SECTION.add("newPodScaleUpDelay", DURATION, "0s", "Younger pods get no new node yet.");
    public static final Option<List<DeclaredDevices>> NODE_DEVICES = SECTION.add(
            "nodeDevices",
            DeclaredDevices.TYPE.list(),
            "",
            "The Dynamic Resource Allocation devices of new nodes, for groups that have never had a node to show them.");
    public static final Option<Integer> MAX_NODES_PER_SCALEUP = SECTION.add(
            "maxNodesPerScaleup",
            ValueType.integer(1),
            "1000",
            "The maximum number of nodes that one scan adds to one group.");
    public static final Option<Duration> MAX_NODE_PROVISION_TIME =
            SECTION.add("maxNodeProvisionTime", DURATION, "15m", "Longest wait for an ordered node to register.");
    public static final Option<Duration> MAX_NODE_STARTUP_TIME =
            SECTION.add("maxNodeStartupTime", DURATION, "15m", "Longest wait for a registered node to become ready.");
    public static final Option<Duration> INITIAL_NODE_GROUP_BACKOFF_DURATION = SECTION.add(
            "initialNodeGroupBackoffDuration",
            DURATION,
            "5m",
            "How long a group is backed off after a failed launch. It doubles with each further one.");
    public static final Option<Duration> MAX_NODE_GROUP_BACKOFF_DURATION =
            SECTION.add("maxNodeGroupBackoffDuration", DURATION, "30m", "The longest back-off.");
    public static final Option<Duration> NODE_GROUP_BACKOFF_RESET_TIMEOUT = SECTION.add(
            "nodeGroupBackoffResetTimeout", DURATION, "3h", "Failures are forgotten this long after the last.");

    private ScaleUpOptions() {}

    /** The other expanders judge one group at a time, so they cannot rank a mix. */
    private static boolean isValidChain(List<ExpanderName> chain) {
        return !chain.contains(ExpanderName.CHEAPEST)
                || chain.size() == 1
                || chain.equals(List.of(ExpanderName.PRIORITY, ExpanderName.CHEAPEST));
    }
}
