package dev.outrigger.acceptance.scheduler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.util.List;
import java.util.stream.IntStream;

/** Random nodes with random pods on them, and a queue of random pods to judge. */
final class CrowdedCluster {
    static final String QUEUED = "queued-";

    private final Dice dice;
    private final Admin admin;
    private final List<String> nodes;
    private final RandomPods pods;
    private final RandomStorage storage;

    CrowdedCluster(Admin admin, long seed) {
        this.admin = admin;
        dice = new Dice(seed);
        nodes = IntStream.range(0, dice.between(4, 8))
                .mapToObj(index -> "node-" + index)
                .toList();
        pods = new RandomPods(dice, nodes);
        storage = new RandomStorage(dice, admin, nodes);
    }

    void create(int queued) {
        admin.apply(RandomPods.PREREQUISITES);
        storage.createSupply();
        nodes.forEach(this::createNode);
        int expendablePercent = dice.oneOf(List.of(0, 0, 30));
        IntStream.range(0, nodes.size() * 3).forEach(index -> createResident("resident-" + index, expendablePercent));
        dice.maybe(40, this::createNominee);
        IntStream.range(0, queued).forEach(index -> createQueued(QUEUED + index));
    }

    private void createNode(String name) {
        TestNode node = RandomNodes.node(name, dice);
        dice.maybe(
                8,
                () -> node.set("/spec/unschedulable", "true")
                        .taint("node.kubernetes.io/unschedulable", "", "NoSchedule"));
        admin.create(node);
        dice.maybe(80, () -> admin.create(RandomStorage.attachLimit(name, dice.between(1, 3))));
    }

    private void createResident(String name, int expendablePercent) {
        Workload pod =
                pods.withRules(pods.plain(name), 10).on(dice.oneOf(nodes)).running();
        dice.maybe(30, () -> storage.mountBound(pod));
        dice.maybe(expendablePercent, () -> pod.set("/spec/priorityClassName", "expendable"));
        dice.maybe(8, () -> pod.set("/status/phase", dice.oneOf("Succeeded", "Failed")));
        dice.maybe(15, () -> resizeInPlace(pod));
        JsonNode created = admin.create(pod.json());
        dice.maybe(8, () -> admin.send("DELETE", admin.pathOf(created), Json.parse("gracePeriodSeconds: 600")));
    }

    private void resizeInPlace(Workload pod) {
        pod.add("/status/containerStatuses", """
                {name: main, image: never-pulled, imageID: '', ready: true, restartCount: 0,
                  resources: {requests: {cpu: %s, memory: 1Gi}}, allocatedResources: {cpu: %s, memory: 1Gi}}
                """.formatted(dice.oneOf("100m", "1500m"), dice.oneOf("100m", "1200m")));
        dice.maybe(
                50,
                () -> pod.add(
                        "/status/conditions",
                        "{type: PodResizePending, status: 'True', reason: %s}"
                                .formatted(dice.oneOf("Infeasible", "Deferred"))));
    }

    /**
     * The scheduler leaves a nomination alone when the pod may not preempt. It counts the pod only when judging that one
     * node, where the engine looks ahead to when it is bound, so it is kept out of the namespaces that spread pods.
     */
    private void createNominee() {
        admin.create(pods.plain("nominee")
                .namespace("default")
                .requests("1500m", "2Gi")
                .set("/spec/priorityClassName", "high")
                .set("/status/nominatedNodeName", dice.oneOf(nodes)));
    }

    private void createQueued(String name) {
        Workload pod = pods.withRules(pods.plain(name), 15);
        dice.maybe(15, () -> dice.times(1, 2, () -> storage.mountBound(pod)));
        dice.maybe(12, () -> dice.times(1, 2, () -> storage.mountUnbound(pod)));
        dice.maybe(20, () -> pod.set("/spec/priorityClassName", "patient"));
        dice.maybe(1, () -> pod.add("/spec/schedulingGates", "name: example.com/quota"));
        admin.create(pod);
    }
}
