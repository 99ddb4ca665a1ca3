package dev.outrigger.engine.model;

/** The annotations that decisions read. Cluster Autoscaler's mean the same here. */
public final class Annotations {
    private static final String AUTOSCALER = "cluster-autoscaler.kubernetes.io/";
    private static final String OUTRIGGER = "outrigger.dev/";

    public static final String SAFE_TO_EVICT = AUTOSCALER + "safe-to-evict";
    public static final String SAFE_TO_EVICT_LOCAL_VOLUMES = AUTOSCALER + "safe-to-evict-local-volumes";
    public static final String ENABLE_DAEMONSET_EVICTION = AUTOSCALER + "enable-ds-eviction";
    public static final String DAEMONSET_POD = AUTOSCALER + "daemonset-pod";
    public static final String POD_SCALE_UP_DELAY = AUTOSCALER + "pod-scale-up-delay";
    public static final String SCALE_DOWN_DISABLED = AUTOSCALER + "scale-down-disabled";
    public static final String DELAY_DELETION_PREFIX = "delay-deletion." + AUTOSCALER;
    /**
     * Karpenter's annotation. On a node the value is "true". On a pod it is "true", or a duration from the pod's start.
     */
    public static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";
    /** On a pod: the name of the ProvisioningRequest that got its capacity. */
    public static final String CONSUMES_REQUEST = "autoscaling.x-k8s.io/consume-provisioning-request";

    /** On a node: the name of its Cluster API Machine. */
    public static final String CLUSTER_API_MACHINE = "cluster.x-k8s.io/machine";
    /** On a node: the {@code namespace/name} of its OpenShift Machine. */
    public static final String OPENSHIFT_MACHINE = "machine.openshift.io/machine";
    /** On a node: Outrigger's mark, which records every change that Outrigger made to the node. */
    public static final String MARK = OUTRIGGER + "mark";
    /** On the kube-system namespace: "true" pauses Outrigger, and "scale-up" or "scale-down" that half of it. */
    public static final String PAUSED = OUTRIGGER + "paused";

    /** On a Deployment or its pod template: "true" starts a second replica before the only one is removed. */
    public static final String SURGE = OUTRIGGER + "surge";

    /** On a Deployment's pod template: which pod the rolling restart replaces, and when it started. */
    public static final String SURGED_FROM = OUTRIGGER + "surged-from";

    /** On a pod: its {@link DeletionCost}. */
    public static final String DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";

    /** On a pod: a copy of the deletion cost that Outrigger set, which tells it from one that someone else set. */
    public static final String OUR_DELETION_COST = OUTRIGGER + "deletion-cost";

    private Annotations() {}

    /** Readers drop all other annotations, which may be large and may hold secrets. */
    public static boolean matters(String key) {
        return key.startsWith(AUTOSCALER)
                || key.startsWith(OUTRIGGER)
                || key.startsWith(DELAY_DELETION_PREFIX)
                || key.equals(DO_NOT_DISRUPT)
                || key.equals(CONSUMES_REQUEST)
                || key.equals(CLUSTER_API_MACHINE)
                || key.equals(OPENSHIFT_MACHINE);
    }
}
