package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A Node object and the kubelet behind it. */
public final class SimulatedNode {
    /** Those bound here, and those whose binding is on its way. */
    final Set<SimulatedPod> pods = new LinkedHashSet<>();

    Node view;
    long resourceVersion;
    boolean kubeletRuns = true;

    SimulatedNode(Node view) {
        this.view = view;
    }

    public String name() {
        return view.name();
    }

    /** As the API server shows it. */
    public Node view() {
        return view;
    }

    public List<SimulatedPod> pods() {
        return pods.stream().filter(pod -> pod.bound).toList();
    }

    /** Whether its pods really run, whatever the Node object says. */
    public boolean kubeletRuns() {
        return kubeletRuns;
    }

    /** What its unfinished pods request of a resource. */
    public long requested(String resource) {
        long sum = 0;
        for (SimulatedPod pod : pods) {
            if (pod.status != Pod.Status.FINISHED) {
                sum += resource.equals(Resources.PODS)
                        ? 1
                        : pod.shape.requests().get(resource);
            }
        }
        return sum;
    }
}
