package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.PodShape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** The workload controllers, which create and delete pods to match each workload's replicas. */
final class Controllers {
    private final SimulatedCluster cluster;
    private final Kubelets kubelets;
    private final SplittableRandom uids;

    Controllers(SimulatedCluster cluster, Kubelets kubelets, SplittableRandom uids) {
        this.cluster = cluster;
        this.kubelets = kubelets;
        this.uids = uids;
    }

    void reconcile() {
        Set<Workload> inOrder = new LinkedHashSet<>(cluster.disrupted);
        cluster.disrupted.clear();
        inOrder.addAll(cluster.workloads);
        for (Workload workload : inOrder) {
            switch (workload.kind()) {
                case REPLICA_SET, JOB, BARE -> workload.keepCount(this);
                case STATEFUL_SET -> keepNames(workload);
                case DAEMON_SET -> coverNodes(workload);
            }
        }
    }

    SimulatedPod create(Workload workload) {
        return create(workload, workload.shape());
    }

    private SimulatedPod create(Workload workload, PodShape shape) {
        int number = workload.kind() == Workload.Kind.STATEFUL_SET ? workload.pods.size() : ++workload.podsMade;
        return create(workload, workload.name + "-" + number, shape);
    }

    private SimulatedPod create(Workload workload, String name, PodShape shape) {
        SimulatedPod pod =
                new SimulatedPod(workload, name, shape, cluster.nextSerial(), uids.nextLong(), cluster.timeline.now());
        workload.pods.add(pod);
        cluster.changed();
        return pod;
    }

    /** Replaces a pod as soon as its deletion begins, and deletes surplus pods in {@link ScaleInOrder}. */
    void keepCount(Workload workload, List<SimulatedPod> pods, int replicas, PodShape shape) {
        List<SimulatedPod> active = new ArrayList<>(pods);
        active.removeIf(pod -> !pod.isActive());
        for (int count = active.size(); count < replicas; count++) {
            create(workload, shape);
        }
        if (active.size() > replicas) {
            new ScaleInOrder(cluster.timeline.now())
                    .victims(active, active.size() - replicas)
                    .forEach(kubelets::delete);
        }
    }

    /** Recreates a StatefulSet pod under the same name, and only after the old pod is gone. */
    private void keepNames(Workload workload) {
        Set<String> missing = new LinkedHashSet<>();
        for (int ordinal = 0; ordinal < workload.replicas; ordinal++) {
            missing.add(workload.name + "-" + ordinal);
        }
        for (SimulatedPod pod : workload.pods()) {
            if (!missing.remove(pod.name)) {
                kubelets.delete(pod);
            }
        }
        missing.forEach(name -> create(workload, name, workload.shape()));
    }

    private void coverNodes(Workload workload) {
        for (SimulatedNode node : cluster.nodes.values()) {
            if (node.pods.stream().noneMatch(pod -> pod.workload().equals(workload))
                    && cluster.scheduler().fits(workload, node)) {
                kubelets.bind(create(workload), node);
            }
        }
    }
}
