package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.DrainClass;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.Workloads;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Measures a node by what its pods request. */
final class NodeUtilization {
    private NodeUtilization() {}

    static Utilization utilization(StateNode stateNode, Workloads workloads, Settings settings) {
        Resources requested = Resources.NONE;
        Resources byDaemons = Resources.NONE;
        Resources ignored = Resources.NONE;
        int moving = 0;
        for (Pod pod : stateNode.pods()) {
            DrainClass drainClass = workloads.drainClass(pod);
            Resources requests = pod.shape().requests();
            moving += drainClass.isEvicted() ? 1 : 0;
            if (drainClass == DrainClass.GONE || drainClass == DrainClass.EXPENDABLE) {
                continue;
            }
            requested = requested.plus(requests);
            if (drainClass == DrainClass.DAEMON) {
                byDaemons = byDaemons.plus(requests);
                boolean leftOut = settings.get(
                        pod.shape().mirror()
                                ? ScaleDownOptions.IGNORE_MIRROR_PODS_UTILIZATION
                                : ScaleDownOptions.IGNORE_DAEMONSETS_UTILIZATION);
                ignored = leftOut ? ignored.plus(requests) : ignored;
            }
        }
        DeviceUse devices = DeviceUse.of(stateNode, workloads.deviceClaims());
        Resources allocatable = stateNode.node().allocatable().plus(devices.published());
        requested = requested.plus(devices.allocated());
        byDaemons = byDaemons.plus(devices.byDaemons());
        ToDoubleFunction<String> shareOf = sharesOf(requested, ignored.plus(devices.byDaemons()), allocatable);
        List<String> gpus = Gpus.resourcesIn(stateNode.node().allocatable());
        List<String> deciding = Lists.join(gpus, devices.deciding());
        String fullest = Collections.max(
                deciding.isEmpty() ? List.of(Resources.CPU, Resources.MEMORY) : deciding,
                Comparator.comparingDouble(shareOf));
        return new Utilization(
                requested,
                byDaemons,
                allocatable,
                fullest,
                gpus.size() > 1 && gpus.contains(fullest)
                        ? Gpus.shareInUse(allocatable, shareOf)
                        : shareOf.applyAsDouble(fullest),
                settings.get(
                        deciding.isEmpty()
                                ? ScaleDownOptions.UTILIZATION_THRESHOLD
                                : ScaleDownOptions.GPU_UTILIZATION_THRESHOLD),
                moving);
    }

    static Reason tooHigh(Utilization utilization, Node node) {
        String resource = utilization.resource();
        long daemons = utilization.byDaemons().get(resource);
        return ReasonCode.NOT_UNDERUTILIZED.because(resource + " requests are "
                + Quantity.format(resource, utilization.requested().get(resource))
                + " of " + Quantity.format(resource, utilization.allocatable().get(resource)) + " allocatable"
                + (daemons == 0
                        ? ""
                        : ", " + Quantity.format(resource, daemons) + " of them by DaemonSet and static pods")
                + (Gpus.resourcesIn(node.allocatable()).size() > 1 ? "; over all its accelerators" : "") + ": "
                + Words.percent(utilization.share()) + " is not below the threshold of "
                + Words.percent(utilization.threshold()));
    }

    /** Ignored requests are subtracted from both the requests and the allocatable amount. */
    private static ToDoubleFunction<String> sharesOf(Resources requested, Resources ignored, Resources allocatable) {
        return resource -> {
            long counted = requested.get(resource) - ignored.get(resource);
            long available = allocatable.get(resource) - ignored.get(resource);
            return counted == 0 ? 0 : available <= 0 ? 1 : (double) counted / available;
        };
    }
}
