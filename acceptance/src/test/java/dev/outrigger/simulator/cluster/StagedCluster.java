package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A simulated cluster in which no time passes, to ask what its scheduler and its ReplicaSets would choose. */
public final class StagedCluster {
    private final SimulatedCluster cluster = new SimulatedCluster(new Timeline());
    private final Map<String, Workload> workloads = new HashMap<>();
    private final Map<String, SimulatedPod> pods = new HashMap<>();

    public void addNode(String name, NodeTemplate like) {
        cluster.kubelets().becomeReady(cluster.kubelets().register(name, name, like, false));
    }

    public void addWorkload(Workload.Kind kind, String name, String app, PodShape shape) {
        workloads.put(name, cluster.add(kind, "default/" + name, app).template(unused -> shape.toBuilder()));
    }

    public void addPod(String podName, String ownerName) {
        Workload owner = workloads.get(ownerName);
        SimulatedPod pod = new SimulatedPod(owner, podName, owner.shape(), cluster.nextSerial(), 0, Timeline.START);
        owner.pods.add(pod);
        pods.put(podName, pod);
    }

    public void bind(String pod, String node) {
        cluster.kubelets().bind(pods.get(pod), cluster.node(node).orElseThrow());
    }

    public void setState(String name, Pod.Status status, Duration readyFor, @Nullable Integer deletionCost) {
        SimulatedPod pod = pods.get(name);
        pod.status = status;
        pod.readySince = Timeline.START.minus(readyFor);
        pod.deletionCost = deletionCost == null ? null : new DeletionCost(deletionCost, false);
    }

    public List<String> bestNodes(String pod) {
        return cluster.scheduler().bestNodes(pods.get(pod)).stream()
                .map(SimulatedNode::name)
                .toList();
    }

    /** Negative if a ReplicaSet deletes the first pod before the second, and zero if chance decides. */
    public int scaleInOrder(String first, String second) {
        return new ScaleInOrder(Timeline.START).compare(pods.get(first), pods.get(second));
    }
}
