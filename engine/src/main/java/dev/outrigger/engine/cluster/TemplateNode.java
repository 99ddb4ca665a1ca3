package dev.outrigger.engine.cluster;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.LocalStore;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import java.util.List;

/**
 * The predicted next node of a group.
 *
 * @param shape what every possible node has
 * @param specs for each zone that it may be launched in, one for each {@link NodeVariant}
 * @param daemonPods the DaemonSet and static pods that it will start with
 */
public record TemplateNode(NodeTemplate shape, List<List<NodeSpec>> specs, List<Pod> daemonPods) {
    public List<Labels> possibleLabels() {
        return specs.get(0).get(0).possibleLabels();
    }

    public List<LocalStore> localStores() {
        return specs.get(0).get(0).localStores();
    }

    public List<Device> devices() {
        return specs.get(0).get(0).devices();
    }

    public boolean hasGpu() {
        return Gpus.resourceIn(shape.allocatable()) != null
                || (!devices().isEmpty() && devices().stream().anyMatch(Device::isAccelerator));
    }

    /** How much of a resource is left after the daemon pods' requests. */
    public long free(String resource) {
        return shape.allocatable().get(resource)
                - daemonPods.stream()
                        .mapToLong(pod ->
                                Math.max(pod.shape().requests().get(resource), resource.equals(Resources.PODS) ? 1 : 0))
                        .sum();
    }
}
