package dev.outrigger.acceptance.scheduler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.util.List;
import java.util.stream.IntStream;

/** Random nodes with random pods on them, and a queue of random pods to test for fit. */
final class CrowdedCluster {
    static final String QUEUED = "queued-";

    private final Random random;
    private final Admin admin;
    private final List<String> nodes;
    private final RandomPods pods;
    private final RandomStorage storage;
    private final RandomDevices devices;

    CrowdedCluster(Admin admin, long seed) {
        this.admin = admin;
        random = new Random(seed);
        nodes = IntStream.range(0, random.between(4, 8))
                .mapToObj(index -> "node-" + index)
                .toList();
        pods = new RandomPods(random, nodes);
        storage = new RandomStorage(random, admin, nodes);
        devices = new RandomDevices(random, admin);
    }

    void create(int queued) {
        admin.apply(RandomPods.PREREQUISITES);
        storage.createAvailableStorage();
        nodes.forEach(this::createNode);
        devices.createClassesAndSlices(nodes);
        random.times(0, 3, storage::attachWithoutPod);
        int expendablePercent = random.oneOf(List.of(0, 0, 30));
        IntStream.range(0, nodes.size() * 3).forEach(index -> createBoundPod("resident-" + index, expendablePercent));
        random.maybe(40, this::createNominatedPod);
        IntStream.range(0, queued).forEach(index -> createQueued(QUEUED + index));
    }

    private void createNode(String name) {
        TestNode node = RandomNodes.node(name, random);
        random.maybe(
                8,
                () -> node.set("/spec/unschedulable", "true")
                        .taint("node.kubernetes.io/unschedulable", "", "NoSchedule"));
        admin.create(node);
        random.maybe(80, () -> admin.create(RandomStorage.attachLimit(name, random.between(1, 3))));
    }

    private void createBoundPod(String name, int expendablePercent) {
        String node = random.oneOf(nodes);
        Workload pod = pods.withRules(pods.plain(name), 10).on(node).running();
        random.maybe(30, () -> storage.mountBound(pod));
        random.maybe(15, () -> storage.mountInline(pod));
        random.maybe(40, () -> pod.set("/spec/priorityClassName", random.oneOf("batch", "serving", "urgent")));
        random.maybe(expendablePercent, () -> pod.set("/spec/priorityClassName", "expendable"));
        random.maybe(8, () -> pod.set("/status/phase", random.oneOf("Succeeded", "Failed")));
        random.maybe(15, () -> resizeInPlace(pod));
        JsonNode created = random.percent(25) ? devices.createHolding(pod, node) : admin.create(pod.json());
        random.maybe(8, () -> admin.send("DELETE", admin.pathOf(created), Json.parse("gracePeriodSeconds: 600")));
    }

    private void resizeInPlace(Workload pod) {
        pod.add("/status/containerStatuses", """
                {name: main, image: never-pulled, imageID: '', ready: true, restartCount: 0,
                  resources: {requests: {cpu: %s, memory: 1Gi}}, allocatedResources: {cpu: %s, memory: 1Gi}}
                """.formatted(
                        random.oneOf("100m", "1500m"), random.oneOf("100m", "1200m")));
        random.maybe(
                50,
                () -> pod.add(
                        "/status/conditions",
                        "{type: PodResizePending, status: 'True', reason: %s}"
                                .formatted(random.oneOf("Infeasible", "Deferred"))));
    }

    /**
     * The scheduler keeps a nomination when the pod may not preempt. It counts the pod only when filtering that node,
     * while the engine treats it as bound, so the pod is kept out of the namespaces that use topology spread.
     */
    private void createNominatedPod() {
        admin.create(pods.plain("nominee")
                .namespace("default")
                .requests("1500m", "2Gi")
                .set("/spec/priorityClassName", "high")
                .set("/status/nominatedNodeName", random.oneOf(nodes)));
    }

    private void createQueued(String name) {
        Workload pod = pods.withRules(pods.plain(name), 15);
        random.maybe(15, () -> random.times(1, 2, () -> storage.mountBound(pod)));
        random.maybe(12, () -> random.times(1, 2, () -> storage.mountUnbound(pod)));
        random.maybe(6, () -> storage.mountInline(pod));
        random.maybe(
                50, () -> pod.set("/spec/priorityClassName", random.oneOf("patient", "batch", "serving", "urgent")));
        random.maybe(1, () -> pod.add("/spec/schedulingGates", "name: example.com/quota"));
        if (random.percent(40)) {
            devices.createClaiming(pod);
        } else {
            admin.create(pod);
        }
    }
}
