package dev.outrigger.acceptance.scheduler;

import static dev.outrigger.acceptance.scheduler.RandomNodes.HOSTNAME;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONE;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONES;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Storage classes, volumes and claims, in the states that a provisioner and the volume controller leave them in. */
final class RandomStorage {
    static final String DRIVER = "disk.example.com";

    private static final String CLASSES = """
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: immediate}, provisioner: disk.example.com}
            ---
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: anywhere}, provisioner: disk.example.com,
              volumeBindingMode: WaitForFirstConsumer}
            ---
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: two-zones}, provisioner: disk.example.com,
              volumeBindingMode: WaitForFirstConsumer,
              allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [a, b]}]}]}
            ---
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner,
              volumeBindingMode: WaitForFirstConsumer}
            ---
            {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: scarce}, provisioner: pool.example.com,
              volumeBindingMode: WaitForFirstConsumer}
            ---
            {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: pool.example.com}, spec: {storageCapacity: true}}
            """;

    private final Random random;
    private final Admin admin;
    private final List<String> nodes;
    private final Map<String, List<String>> boundByNamespace = new HashMap<>();
    private int made;

    RandomStorage(Random random, Admin admin, List<String> nodes) {
        this.random = random;
        this.admin = admin;
        this.nodes = nodes;
    }

    static JsonNode attachLimit(String node, int volumes) {
        return Json.parse("""
                {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %1$s},
                  spec: {drivers: [{name: %2$s, nodeID: %1$s, allocatable: {count: %3$d}}]}}
                """.formatted(node, DRIVER, volumes));
    }

    /** Creates the storage that unbound claims can be provisioned from or bound to. */
    void createAvailableStorage() {
        admin.apply(CLASSES);
        random.times(
                1, 4, () -> admin.apply("""
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, status: {phase: Available},
                  spec: {storageClassName: local, capacity: {storage: %s}, accessModes: [ReadWriteOnce], local: {path: /disk},
                    %s}}
                """.formatted(nextName(), size(), affinity(HOSTNAME, random.oneOf(nodes)))));
        random.times(
                1,
                2,
                () -> admin.apply("""
                {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: %s}, storageClassName: scarce,
                  nodeTopology: {matchLabels: {%s: %s}}, capacity: %s%s}
                """.formatted(
                        nextName(), ZONE, random.oneOf(ZONES), size(), random.oneOf("", ", maximumVolumeSize: 10Gi"))));
    }

    /** Gives the pod a bound claim, which is sometimes shared with another pod. */
    void mountBound(Workload pod) {
        List<String> bound = boundByNamespace.computeIfAbsent(namespace(pod), unused -> new ArrayList<>());
        if (!bound.isEmpty() && random.percent(30)) {
            mount(pod, random.oneOf(bound));
        } else {
            bound.add(
                    mountOwn(pod, random.oneOf("ReadWriteOnce", "ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod")));
        }
    }

    /** Gives the pod a bound claim of its own, and returns its name. */
    String mountOwn(Workload pod, String mode) {
        String name = nextName();
        String zone = random.oneOf(ZONES);
        String label = random.percent(20) ? "%s: %s".formatted(ZONE, random.oneOf(zone, "a__b")) : "";
        admin.apply("""
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s, labels: {%5$s}}, status: {phase: Bound},
                  spec: {capacity: {storage: 1Gi}, accessModes: [%3$s], csi: {driver: %4$s, volumeHandle: %1$s},
                    claimRef: {namespace: %2$s, name: %1$s}, %6$s}}
                ---
                {apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound},
                  metadata: {name: %1$s, namespace: %2$s, annotations: {pv.kubernetes.io/bind-completed: 'yes'}},
                  spec: {volumeName: %1$s, accessModes: [%3$s], resources: {requests: {storage: 1Gi}}}}
                """.formatted(
                        name, namespace(pod), mode, DRIVER, label, random.percent(50) ? affinity(ZONE, zone) : ""));
        mount(pod, name);
        return name;
    }

    void mountUnbound(Workload pod) {
        String name = nextName();
        mount(pod, name);
        // Otherwise the claim is missing.
        random.maybe(
                95,
                () -> admin.apply("""
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: %s},
                  spec: {storageClassName: %s, accessModes: [%s], resources: {requests: {storage: %s}}}}
                """.formatted(
                                name,
                                namespace(pod),
                                random.percent(10)
                                        ? random.oneOf("immediate", "unknown")
                                        : random.oneOf("anywhere", "two-zones", "local", "scarce"),
                                random.percent(90) ? "ReadWriteOnce" : "ReadWriteMany",
                                size())));
    }

    /** A volume that is still attached to a node after its pod has gone. */
    void attachWithoutPod() {
        admin.apply("""
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s},
                  spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: %2$s, volumeHandle: %1$s}}}
                ---
                {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: %1$s},
                  spec: {attacher: %2$s, nodeName: %3$s, source: {persistentVolumeName: %1$s}}}
                """.formatted(nextName(), DRIVER, random.oneOf(nodes)));
    }

    void mountInline(Workload pod) {
        pod.add(
                "/spec/volumes",
                "{name: %s, iscsi: {targetPortal: '192.0.2.1', iqn: 'iqn.2001-04.com.example:%s', lun: 0, readOnly: %s}}"
                        .formatted(nextName(), random.oneOf("one", "two"), random.percent(50)));
    }

    private void mount(Workload pod, String claim) {
        pod.add("/spec/volumes", "{name: %s, persistentVolumeClaim: {claimName: %s}}".formatted(nextName(), claim));
    }

    private static String affinity(String key, String value) {
        return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}"
                .formatted(key, value);
    }

    private static String namespace(Workload pod) {
        return pod.json().at("/metadata/namespace").asText();
    }

    private String size() {
        return random.oneOf("5Gi", "10Gi", "20Gi");
    }

    private String nextName() {
        return "storage-" + ++made;
    }
}
