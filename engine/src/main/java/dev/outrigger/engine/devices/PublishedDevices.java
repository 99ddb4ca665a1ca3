package dev.outrigger.engine.devices;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceSlice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The devices of the cluster's ResourceSlices, and which of them claims hold. A pool counts only once all slices of its latest generation are there. */
public final class PublishedDevices {
    /**
     * One device.
     *
     * @param nodes for a device that is on no one node, where it can be reached; null if everywhere
     */
    public record Published(
            String id, Device device, @Nullable NodeSelector nodes, boolean allocated) {}

    private final Map<String, List<Published>> byNode = new HashMap<>();
    private final List<Published> onNoNode = new ArrayList<>();
    private final Set<Device> unmodelled = new LinkedHashSet<>();

    public PublishedDevices(Cluster cluster) {
        Set<String> allocated = new HashSet<>();
        for (ResourceClaim claim : cluster.all(ResourceClaim.class)) {
            if (claim.allocation() != null) {
                allocated.addAll(claim.allocation().devices());
            }
        }
        Map<String, List<ResourceSlice>> pools = new LinkedHashMap<>();
        for (ResourceSlice slice : cluster.all(ResourceSlice.class)) {
            pools.computeIfAbsent(slice.driver() + "/" + slice.pool(), unused -> new ArrayList<>(1))
                    .add(slice);
        }
        for (List<ResourceSlice> pool : pools.values()) {
            long latest =
                    pool.stream().mapToLong(ResourceSlice::generation).max().orElseThrow();
            pool.removeIf(slice -> slice.generation() < latest);
            if (pool.size() >= pool.get(0).slicesInPool()) {
                pool.forEach(slice -> add(slice, allocated));
            }
        }
    }

    public List<Published> on(String nodeName) {
        return byNode.getOrDefault(nodeName, List.of());
    }

    /** The devices that are attached over the network, or otherwise serve several nodes. */
    public List<Published> onNoNode() {
        return onNoNode;
    }

    /** Those that are allocated by rules that the engine cannot simulate. */
    Set<Device> unmodelled() {
        return unmodelled;
    }

    private void add(ResourceSlice slice, Set<String> allocated) {
        for (ResourceSlice.Entry entry : slice.devices()) {

            (entry.nodeName() == null
                            ? onNoNode
                            : byNode.computeIfAbsent(entry.nodeName(), unused -> new ArrayList<>()))
                    .add(new Published(entry.id(), entry.device(), entry.nodes(), allocated.contains(entry.id())));
            if (!entry.device().unmodelled().isEmpty()) {
                unmodelled.add(entry.device());
            }
        }
    }
}
