package dev.outrigger.engine.fleet;

import dev.outrigger.engine.group.NodeTemplate;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.placement.HostSpec;
import java.util.List;

/**
 * A group's next node.
 *
 * @param specs one for each zone that it may be launched in
 * @param residents the DaemonSet and static pods that it will start with
 */
public record Prediction(NodeTemplate template, List<HostSpec> specs, List<Pod> residents) {
    public boolean hasGpu() {
        return Gpus.resourceIn(template.allocatable()) != null;
    }

    /** What the residents leave of a resource. */
    public long free(String resource) {
        return template.allocatable().get(resource)
                - residents.stream()
                        .mapToLong(pod ->
                                Math.max(pod.shape().requests().get(resource), resource.equals(Resources.PODS) ? 1 : 0))
                        .sum();
    }
}
