package dev.outrigger.engine.explain;

/** Every cause that a decision can give. Where Cluster Autoscaler has a name for one, the code is that name. */
public enum ReasonCode {
    // Why a node stays.
    NOT_AUTOSCALED(
            "NotAutoscaled",
            "The node is in no managed group.",
            "Add its group to the configuration, or tag the group for discovery."),
    SCALE_DOWN_DISABLED_ANNOTATION(
            "ScaleDownDisabledAnnotation",
            "The node is annotated scale-down-disabled or do-not-disrupt.",
            "Remove the annotation cluster-autoscaler.kubernetes.io/scale-down-disabled."),
    SCALE_DOWN_DISABLED(
            "ScaleDownDisabled",
            "The settings forbid removals.",
            "Set scaleDownEnabled, and for unready nodes scaleDownUnreadyEnabled, to true."),
    NOT_UNDERUTILIZED(
            "NotUnderutilized",
            "Requests, not actual use, are at or above the threshold.",
            "Lower the pods' requests, or raise scaleDownUtilizationThreshold."),
    NODE_STARTING("NodeStarting", "The node is still starting.", ""),
    REMOVED_BY_OTHERS(
            "RemovedByOthers",
            "Someone else is removing the node.",
            "If Cluster Autoscaler left its taint behind, remove it with the cleanup command."),
    DRIFTED("Drifted", "The node's image, launch template or pool settings are out of date.", ""),
    EXPIRED("Expired", "The node has reached maxNodeAge.", ""),
    NODE_FAULTY("NodeFaulty", "The node is ready, but reports a lasting fault.", ""),
    INTERRUPTED("Interrupted", "The cloud is taking the node's instance away, or is likely to.", ""),
    DISRUPTION_BUDGET(
            "DisruptionBudget",
            "A disruption budget allows no more nodes to be disrupted now.",
            "Wait, or raise the budget under disruptionBudgets."),
    ROLL_WAITING("RollWaiting", "The node's replacement waits for those that went before it.", ""),
    ROLL_HALTED(
            "RollHalted",
            "New nodes, or the pods moved to them, did not become ready, so no more nodes of the group are replaced.",
            "Fix or revert the image or launch template. A new version, or a new node that works, ends the halt."),
    REPAIR_HALTED(
            "RepairHalted",
            "So many nodes report a fault that new ones would probably do so too.",
            "Find the common cause, or take the condition out of repairConditions."),
    NODE_GROUP_MIN_SIZE_REACHED(
            "NodeGroupMinSizeReached", "The group would fall below its minimum.", "Lower the group's minimum."),
    MINIMAL_RESOURCE_LIMIT_EXCEEDED(
            "MinimalResourceLimitExceeded",
            "The cluster would fall below its minimum of cores, memory or GPUs.",
            "Lower the minimum in coresTotal, memoryTotal or gpuTotal."),
    ZONE_BALANCE(
            "ZoneBalance",
            "The group's zones would be so uneven that the cloud terminates an instance, with no drain.",
            "Suspend the Auto Scaling group's AZRebalance process, or use one group for each zone."),
    NO_PLACE_TO_MOVE_PODS(
            "NoPlaceToMovePods",
            "A pod fits on no node that stays.",
            "Lower the pod's requests or loosen its placement rules."),
    NOT_REPLICATED(
            "NotReplicated",
            "No known controller would replace a pod.",
            "Run the pod from a Deployment, or annotate it cluster-autoscaler.kubernetes.io/safe-to-evict: \"true\"."),
    CONTROLLER_NOT_FOUND(
            "ControllerNotFound",
            "A pod's controller does not exist.",
            "Delete the orphaned pod, or restore its controller."),
    MIN_REPLICAS_REACHED(
            "MinReplicasReached",
            "A pod's controller has fewer replicas than minReplicaCount.",
            "Add replicas, or lower minReplicaCount."),
    LOCAL_STORAGE_REQUESTED(
            "LocalStorageRequested",
            "A pod keeps data on the node.",
            "If the data may be lost, list the volumes in the annotation cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes."),
    NOT_SAFE_TO_EVICT_ANNOTATION(
            "NotSafeToEvictAnnotation",
            "A pod is annotated as not safe to evict.",
            "Wait for the pod to finish, or remove the annotation cluster-autoscaler.kubernetes.io/safe-to-evict."),
    UNMOVABLE_KUBE_SYSTEM_POD(
            "UnmovableKubeSystemPod",
            "A kube-system pod has no PodDisruptionBudget.",
            "Give its workload a PodDisruptionBudget."),
    NOT_ENOUGH_PDB(
            "NotEnoughPdb",
            "A PodDisruptionBudget allows no further eviction.",
            "Add healthy replicas, or loosen the PodDisruptionBudget."),
    OVERLAPPING_BUDGETS(
            "OverlappingBudgets",
            "Several PodDisruptionBudgets select one pod, so the API server refuses to evict it.",
            "Change the selectors so that only one PodDisruptionBudget selects the pod."),
    JOB_WOULD_FAIL(
            "JobWouldFail",
            "An eviction would fail a Job permanently.",
            "Wait for the Job, raise its backoffLimit, or add a podFailurePolicy that ignores DisruptionTarget."),
    PINNED_TO_NODE(
            "PinnedToNode", "A pod's template names the node.", "Replace nodeName in the template by a node selector."),
    GANG_MEMBER(
            "GangMember",
            "A pod belongs to a gang, whose members are not moved one by one.",
            "If the gang can bear it, annotate its pods cluster-autoscaler.kubernetes.io/safe-to-evict: \"true\"."),
    NOT_MODELLED(
            "NotModelled",
            "A pod depends on something that Outrigger cannot simulate.",
            "Move the pod by hand. If its scheduler filters as the default one does, add it to compatibleSchedulers."),
    CANNOT_SURGE(
            "CannotSurge",
            "A single replica must be replaced before it is removed, and cannot be.",
            "Fix what the message names, or remove the annotation outrigger.dev/surge to allow an eviction."),
    DRAIN_BACKOFF(
            "DrainBackoff",
            "A recent drain of the node failed.",
            "Fix what stopped the drain; it is tried again after the back-off."),

    // Why an unneeded node waits, and the status of a removal.
    NOT_UNNEEDED_LONG_ENOUGH(
            "NotUnneededLongEnough",
            "The node has not been unneeded for long enough.",
            "Wait, or lower scaleDownUnneededTime."),
    NOT_UNREADY_LONG_ENOUGH(
            "NotUnreadyLongEnough",
            "The unready node has not been unneeded for long enough.",
            "Wait, or lower scaleDownUnreadyTime."),
    COOLING_DOWN(
            "CoolingDown",
            "A cool-down after a scale-up, a removal or a failure is running.",
            "Wait, or lower the scaleDownDelayAfter setting that the message names."),
    CHURN_DAMPED(
            "ChurnDamped",
            "The group had to grow right after a removal, so its removals wait longer.",
            "Raise scaleDownUnneededTime if the load comes in waves."),
    PARALLELISM_LIMIT(
            "ParallelismLimit",
            "The limit on parallel removals is reached.",
            "Wait, or raise the setting that the message names."),
    AWAITING_REPLACEMENTS("AwaitingReplacements", "Pods that were just evicted have not been replaced yet.", ""),
    REMOVAL_UNDER_WAY("RemovalUnderWay", "An earlier scan began to remove the node.", ""),
    SURGE("Surge", "How a single replica that is annotated outrigger.dev/surge leaves the node.", ""),
    REMOVAL_ABANDONED("RemovalAbandoned", "A drain is being undone, for the other reasons given.", ""),

    // Why a pod gets no node.
    DOES_NOT_FIT(
            "DoesNotFit",
            "The pod would not fit on a new node of a group.",
            "Change the pod's requests or placement rules, or add a group that suits it."),
    CLAIM_UNAVAILABLE(
            "ClaimUnavailable",
            "A pod's resource claim, its template or its DeviceClass is missing or being deleted.",
            "Create it, or correct the name. If it exists, apply infra/rbac.yaml again."),
    GANG_INCOMPLETE(
            "GangIncomplete",
            "Not all pods of a gang can get a node, so none does.",
            "Remove the cause that the other reasons name."),
    AWAITS_REQUEST("AwaitsRequest", "A pod gets its capacity through a ProvisioningRequest.", ""),
    PREEMPTS("Preempts", "The scheduler will make room for a pod by preempting others.", ""),
    VOLUME_UNAVAILABLE(
            "VolumeUnavailable", "A volume keeps the pod from every node.", "Fix the claim that the message names."),
    NODE_GROUP_MAX_SIZE_REACHED(
            "NodeGroupMaxSizeReached", "The group may grow no further.", "Raise the group's maximum."),
    MAX_RESOURCE_LIMIT_REACHED(
            "MaxResourceLimitReached",
            "A cluster-wide limit on nodes, cores, memory, GPUs or cost is reached.",
            "Raise the setting that the message names."),
    NO_NODE_GROUPS("NoNodeGroups", "No group is managed.", "Check the provider and the discovery settings."),
    NO_TEMPLATE(
            "NoTemplate",
            "The group has no template and no node to predict a new node from.",
            "Give the group a template, or start one node in it."),
    NO_READY_NODES(
            "NoReadyNodes",
            "The cluster has no ready node, and scaleUpFromZero is off.",
            "Set scaleUpFromZero to true."),
    NODES_NOT_USED(
            "NodesNotUsed",
            "A group's new nodes did not run the pods that they were launched for, so such pods get one trial node at a time.",
            "Compare the new nodes with the group's template, and read the pod's scheduling events."),
    EXPENDABLE("Expendable", "The pod's priority is below expendablePodsPriorityCutoff.", "Raise the pod's priority."),
    SCHEDULING_GATED("SchedulingGated", "The pod has scheduling gates.", ""),
    NOT_YET_JUDGED("NotYetJudged", "The scheduler has not marked the pod unschedulable.", ""),
    POD_TOO_YOUNG(
            "PodTooYoung",
            "The pod is younger than its scale-up delay.",
            "Wait, or lower newPodScaleUpDelay or the pod's pod-scale-up-delay annotation."),
    DAEMONSET_POD(
            "DaemonSetPod",
            "A DaemonSet pod belongs to one node, so a new node does not help it.",
            "Give the DaemonSet a priority that lets it preempt."),
    NOMINATED("Nominated", "The scheduler is making room for the pod by preemption.", ""),

    // Schedules, headroom and cost.
    SCHEDULED("Scheduled", "What a group's schedule does now, and when that changes.", ""),
    ASLEEP("Asleep", "A window has lowered the group's maximum.", "Wait for the window to close."),
    SYSTEM_PODS_GO_LAST(
            "SystemPodsGoLast",
            "Every group is scheduled to zero, and kube-system pods are evicted only after all others.",
            ""),
    HEADROOM("Headroom", "The capacity that a group keeps free.", ""),
    HEADROOM_SHORT(
            "HeadroomShort", "A group cannot keep all of its headroom.", "Raise the group's maximum, or ask for less."),
    PRICE("Price", "Where a group's price was looked up, and when.", ""),
    PRICE_LOOK_UP_FAILED(
            "PriceLookUpFailed",
            "A group's price could not be looked up.",
            "Fix the cause that the message names, or list the group under prices."),
    PRICE_ESTIMATED(
            "PriceEstimated",
            "A scale-up ranked groups with no price by their CPU, memory and GPUs.",
            "List the groups under prices."),
    PLANNING_DEFERRED(
            "PlanningDeferred",
            "The burst is too large to plan in one scan. The next scan plans for the remaining pods.",
            ""),
    NOT_WORTH_EVICTIONS_YET(
            "NotWorthEvictionsYet",
            "A replacement would save money, but waiting has not yet wasted as much as its evictions are worth.",
            "Lower consolidationEvictionCost."),
    STEERED(
            "Steered",
            "The node is among the least worth keeping, so new pods are steered away from it. None is evicted for that.",
            ""),
    REPLACEMENT("Replacement", "The node is being replaced, or was launched to replace another.", ""),

    // Groups and the cluster.
    GROUP_BACKOFF(
            "GroupBackoff",
            "The group failed to launch instances and is backed off.",
            "Fix the cause that the cloud gives, or add another group that suits the pods."),
    GROUP_ON_HOLD(
            "GroupOnHold", "The group is being upgraded, is paused, or works in a way that makes a change unsafe.", ""),
    GROUP_UNREADABLE("GroupUnreadable", "The cloud did not report the group.", "Fix the cause that the message names."),
    NODE_POOL("NodePool", "What a node pool chooses among, and how much of its limits it has used.", ""),
    NO_OFFERING(
            "NoOffering",
            "No offering meets a node pool's requirements, or the cloud did not say what the pool can launch.",
            "Fix the cause that the message names."),
    OFFERING_UNAVAILABLE(
            "OfferingUnavailable",
            "The cloud was short of an offering, which is held back for a few minutes.",
            "Wait, or widen the pool's requirements."),
    QUOTA_REACHED(
            "QuotaReached",
            "A quota of the cloud account stopped a launch. Another zone would not help.",
            "Ask the cloud to raise the quota."),
    LAUNCH_REFUSED(
            "LaunchRefused",
            "The cloud refused a node pool's launch because of its subnet, its market or its settings.",
            "Fix the cause that the cloud gives."),
    POOL_WOULD_SAVE("PoolWouldSave", "What the node groups' pods would cost in node pools.", ""),
    CHANGE_UNCONFIRMED("ChangeUnconfirmed", "The cloud has yet to show the group's last change.", ""),
    SIZE_KEEPS_BEING_RESET(
            "SizeKeepsBeingReset",
            "Someone keeps lowering a size that Outrigger raised.",
            "Make Terraform, Argo CD or the like ignore the group's size."),
    NEVER_REGISTERED(
            "NeverRegistered",
            "An instance did not join the cluster in time.",
            "Check the group's image, user data, network and cluster access."),
    NODE_NOT_MATCHED(
            "NodeNotMatched",
            "A node matches no instance, so instances that seem to have no node are kept.",
            "Give the kubelet the provider ID of its instance."),
    NOT_SIMILAR(
            "NotSimilar",
            "A scale-up was not balanced with a group, because the two differ.",
            "Add the label to balancingIgnoreLabel, or name what matters in balancingLabel."),
    CLUSTER_UNHEALTHY(
            "ClusterUnhealthy",
            "So many nodes are unready that all scaling halts, for half an hour at most.",
            "Fix the nodes, or raise okTotalUnreadyCount or maxTotalUnreadyPercentage."),
    INCOMPLETE_READ(
            "IncompleteRead",
            "Part of the cluster could not be read, so nothing is removed.",
            "Grant the missing permission, or fix the cause that the message names."),
    STATE_LOST(
            "StateLost",
            "The state was lost, and node pools may have instances that the cloud does not list yet, so nothing is launched.",
            "Wait. It ends seven minutes after the first scan."),
    WRONG_CLUSTER(
            "WrongCluster",
            "Most instances match no node, so none of their groups' instances is terminated.",
            "Check that the groups and the credentials are of the same cluster."),
    OTHER_AUTOSCALER_RUNNING(
            "RivalRunning",
            "Another autoscaler runs, so Outrigger only observes.",
            "Scale the other autoscaler to zero or delete it, then run cleanup. If each has groups of its own, set ignoreRivals."),
    PAUSED(
            "Paused",
            "Scale-up, scale-down or both are paused.",
            "Remove the annotation outrigger.dev/paused from the kube-system namespace, and set paused to false."),
    NO_GROUPS(
            "NoGroups",
            "No node group or node pool is managed, so nothing is scaled.",
            "Check nodeGroupAutoDiscovery or nodes against the groups' tags and names, the region and the account."),
    HISTORY_NOT_WRITTEN(
            "HistoryNotWritten",
            "A scan could not add to the history. Scaling is not affected.",
            "If it lasts, check the store's permissions and capacity."),
    BAD_CONFIGURATION(
            "BadConfiguration",
            "The stored configuration is invalid or cannot be read, so the function uses the last good one.",
            "Correct what the message names; outrigger validate checks a file. The next scan uses it."),
    MARKS_LEFT(
            "MarksLeft",
            "A function that no longer acts could not remove its taints from the nodes.",
            "Run outrigger cleanup."),
    CHANGE_DENIED(
            "ChangeDenied",
            "The cloud or the API server did not let Outrigger make a change.",
            "Grant the missing permission, or fix the credentials. The doctor command helps to find which."),
    OUT_OF_TIME(
            "OutOfTime",
            "The scan neared its deadline and left work to the next.",
            "If this recurs, give the function more memory or a longer timeout."),
    CONFIGURATION("Configuration", "A setting, tag or annotation needs attention.", "");

    private final String code;
    private final String summary;
    private final String fix;

    ReasonCode(String code, String summary, String fix) {
        this.code = code;
        this.summary = summary;
        this.fix = fix;
    }

    /** The code as it appears in reports. */
    public String code() {
        return code;
    }

    public String summary() {
        return summary;
    }

    /** The usual fix; empty if the only thing to do is wait. */
    public String fix() {
        return fix;
    }

    public Reason because(String message) {
        return new Reason(this, null, message, fix);
    }

    public Reason about(String object, String message) {
        return new Reason(this, object, message, fix);
    }
}
