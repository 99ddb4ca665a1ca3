package dev.outrigger.kubernetes.decode;

import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of API object that decisions read, in the order in which they are read. */
public enum Kind {
    // Pods come before nodes and owners: a pod's node and controller are older than it, so a later read has them.
    POD("Pod", "", "pods", "v1"),
    NODE("Node", "", "nodes", "v1"),
    NAMESPACE("Namespace", "", "namespaces", "v1"),
    PROVISIONING_REQUEST("ProvisioningRequest", "autoscaling.x-k8s.io", "provisioningrequests", "v1", "v1beta1"),
    POD_TEMPLATE("PodTemplate", "", "podtemplates", "v1"),
    POD_GROUP("PodGroup", "scheduling.k8s.io", "podgroups", "v1alpha2"),
    DAEMON_SET("DaemonSet", "apps", "daemonsets", "v1"),
    REPLICA_SET("ReplicaSet", "apps", "replicasets", "v1"),
    STATEFUL_SET("StatefulSet", "apps", "statefulsets", "v1"),
    REPLICATION_CONTROLLER("ReplicationController", "", "replicationcontrollers", "v1"),
    JOB("Job", "batch", "jobs", "v1"),
    PDB("PodDisruptionBudget", "policy", "poddisruptionbudgets", "v1", "v1beta1"),
    LIMIT_RANGE("LimitRange", "", "limitranges", "v1"),
    RUNTIME_CLASS("RuntimeClass", "node.k8s.io", "runtimeclasses", "v1"),
    CLAIM("PersistentVolumeClaim", "", "persistentvolumeclaims", "v1"),
    VOLUME("PersistentVolume", "", "persistentvolumes", "v1"),
    STORAGE_CLASS("StorageClass", "storage.k8s.io", "storageclasses", "v1"),
    CSI_NODE("CSINode", "storage.k8s.io", "csinodes", "v1"),
    CSI_DRIVER("CSIDriver", "storage.k8s.io", "csidrivers", "v1"),
    VOLUME_ATTACHMENT("VolumeAttachment", "storage.k8s.io", "volumeattachments", "v1"),
    STORAGE_CAPACITY("CSIStorageCapacity", "storage.k8s.io", "csistoragecapacities", "v1", "v1beta1"),
    DEVICE_CLASS("DeviceClass", "resource.k8s.io", "deviceclasses", "v1"),
    RESOURCE_SLICE("ResourceSlice", "resource.k8s.io", "resourceslices", "v1"),
    RESOURCE_CLAIM("ResourceClaim", "resource.k8s.io", "resourceclaims", "v1"),
    RESOURCE_CLAIM_TEMPLATE("ResourceClaimTemplate", "resource.k8s.io", "resourceclaimtemplates", "v1"),
    CONFIG_MAP("ConfigMap", "", "configmaps", "v1"),
    DEPLOYMENT("Deployment", "apps", "deployments", "v1"),
    LEASE("Lease", "coordination.k8s.io", "leases", "v1"),
    OPENSHIFT_AUTOSCALER("ClusterAutoscaler", "autoscaling.openshift.io", "clusterautoscalers", "v1");

    public static final String KARPENTER_LEASE = "karpenter-leader-election";

    private static final Map<String, Kind> BY_NAME =
            Stream.of(values()).collect(Collectors.toMap(Kind::apiName, kind -> kind));

    private final String apiName;
    private final String group;
    private final String resource;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> versions;

    Kind(String apiName, String group, String resource, String... versions) {
        this.apiName = apiName;
        this.group = group;
        this.resource = resource;
        this.versions = List.of(versions);
    }

    /** Null for other kinds, and for another group's kind of the same name, such as Longhorn's Node. */
    public static @Nullable Kind of(String apiVersion, String apiName) {
        Kind kind = BY_NAME.get(apiName);
        boolean sameGroup =
                kind != null && (apiVersion.isEmpty() || groupOf(apiVersion).equals(kind.group));
        return sameGroup ? kind : null;
    }

    /** The kind that matches when case, character width and punctuation are ignored. Skipping such an object would hide a typo. */
    static Optional<Kind> misspelledAs(String apiVersion, String apiName) {
        String letters = Normalizer.normalize(apiName, Normalizer.Form.NFKC).replaceAll("\\W", "");
        return Stream.of(values())
                .filter(kind -> kind.apiName.equalsIgnoreCase(letters) && of(apiVersion, kind.apiName) != null)
                .findFirst();
    }

    static String groupOf(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    public String apiName() {
        return apiName;
    }

    public String group() {
        return group;
    }

    public String resource() {
        return resource;
    }

    /** The API versions, such as {@code policy/v1}, with the preferred one first. */
    public List<String> apiVersions() {
        return versions.stream()
                .map(version -> group.isEmpty() ? version : group + "/" + version)
                .toList();
    }

    /** The names of the only objects to read, so that no broader permission is needed. Empty to read all. */
    public List<String> onlyNames() {
        return switch (this) {
            case CONFIG_MAP -> List.of("cluster-autoscaler-priority-expander");
            case LEASE -> List.of("cluster-autoscaler", KARPENTER_LEASE);
            default -> List.of();
        };
    }

    /** Whether the kind can have enough objects for a watch to cost less than a list. */
    public boolean isWatched() {
        return onlyNames().isEmpty() && this != OPENSHIFT_AUTOSCALER;
    }

    /** Whether a cluster may lack this kind. */
    public boolean isOptional() {
        return this == OPENSHIFT_AUTOSCALER || this == STORAGE_CAPACITY || this == RUNTIME_CLASS || mayBeDenied();
    }

    /**
     * Whether scaling goes on if the ClusterRole lacks this kind, which then reads as empty. Pods that refer to such an object stay where they are,
     * and {@code doctor} names the permission.
     */
    public boolean mayBeDenied() {
        return switch (this) {
            case PROVISIONING_REQUEST,
                    POD_TEMPLATE,
                    POD_GROUP,
                    VOLUME_ATTACHMENT,
                    DEVICE_CLASS,
                    RESOURCE_SLICE,
                    RESOURCE_CLAIM,
                    RESOURCE_CLAIM_TEMPLATE -> true;
            default -> false;
        };
    }

    boolean isNamespaced() {
        return switch (this) {
            case NODE,
                    NAMESPACE,
                    RUNTIME_CLASS,
                    VOLUME,
                    STORAGE_CLASS,
                    CSI_NODE,
                    CSI_DRIVER,
                    VOLUME_ATTACHMENT,
                    DEVICE_CLASS,
                    RESOURCE_SLICE,
                    OPENSHIFT_AUTOSCALER -> false;
            default -> true;
        };
    }
}
