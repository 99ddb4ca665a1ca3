package dev.outrigger.engine.explain;

import dev.outrigger.engine.model.Resources;

/**
 * How full a node is, by requests.
 *
 * @param requested the requests of all pods that count, including DaemonSet and static pods
 * @param byDaemons the part of that which DaemonSet and static pods request
 * @param allocatable the node's. Here and in the requests, a driver's devices count as a resource of the driver's name
 * @param resource the one that decides: the fuller of CPU and memory, or the GPU or devices
 * @param share the utilization of that resource, as the settings measure it
 * @param pods how many pods would have to move
 */
public record Utilization(
        Resources requested,
        Resources byDaemons,
        Resources allocatable,
        String resource,
        double share,
        double threshold,
        int pods) {
    public boolean isBelowThreshold() {
        return share < threshold;
    }
}
