package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.devices.DeviceNeed;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.NodeSpec;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pod's resource claims must all be allocated on its node, or be reachable from it.
 *
 * @param leastDevices how many free devices the claims use up at the least
 */
record DeviceFilter(List<DeviceNeed> needs, DeviceAllocator allocator, int leastDevices) implements Filter {
    DeviceFilter(List<DeviceNeed> needs, DeviceAllocator allocator) {
        this(needs, allocator, leastDevicesOf(needs));
    }

    @Override
    public boolean allows(PodInfo pod, NodeInfo node) {
        return grantOn(pod, node) != null;
    }

    /** Whether an empty node of this kind could serve the claims. */
    boolean allowsEmpty(NodeSpec spec) {
        return find(new NodeInfo("", null, spec, -1, new ResourceIndex(resource -> false), allocator.slotsOf(spec)))
                != null;
    }

    @Override
    public void account(PodInfo pod, NodeInfo node, int change) {
        if (pod.devices == null) {
            // A DaemonSet's pod, or a nominated one, is added whether or not it fits.
            pod.devices = Objects.requireNonNullElse(grantOn(pod, node), DeviceAllocator.Grant.NOTHING);
        }
        allocator.account(pod.devices, change);
    }

    /** Why the claims keep the pod off every node, existing or new. */
    Stream<String> problems() {
        return needs.stream()
                .flatMap(
                        need -> need instanceof DeviceNeed.Unusable unusable ? Stream.of(unusable.why()) : Stream.of());
    }

    @Override
    public String summary() {
        return problems().findFirst().orElse("the devices that it claims are not free");
    }

    @Override
    public String failure(PodInfo pod, NodeInfo node) {
        for (DeviceNeed need : needs) {
            try {
                if (allocator.find(List.of(need), node) == null) {
                    return explain(need, node);
                }
            } catch (DeviceSelector.Failure failure) {
                return String.valueOf(failure.getMessage());
            }
        }
        return "too few devices are free for all of its claims together";
    }

    private static String explain(DeviceNeed need, NodeInfo node) {
        if (need instanceof DeviceNeed.Unusable unusable) {
            return unusable.why();
        }
        if (need instanceof DeviceNeed.Allocated claim) {
            return "its ResourceClaim " + claim.key() + " is allocated on another node";
        }
        long free = node.devices.stream().filter(slot -> !slot.taken).count();
        String counts = node.devices.isEmpty()
                ? "no device is known"
                : free + " of " + node.devices.size() + " devices are free";
        return need instanceof DeviceNeed.Shared claim
                ? "its shared ResourceClaim " + claim.key() + " goes to another node, or cannot be met where " + counts
                : "its resource claim cannot be met where " + counts;
    }

    /** A pod on its own node has its devices, and its claims show them as taken. */
    private DeviceAllocator.@Nullable Grant grantOn(PodInfo pod, NodeInfo node) {
        return node.name().equals(pod.pod().nodeName()) ? DeviceAllocator.Grant.NOTHING : find(node);
    }

    private DeviceAllocator.@Nullable Grant find(NodeInfo node) {
        // Most nodes that a search visits are full, and this rejects them at little cost.
        if (node.ownsFewerFreeDevices(leastDevices)) {
            return null;
        }
        try {
            return allocator.find(needs, node);
        } catch (DeviceSelector.Failure failure) {
            return null;
        }
    }

    private static int leastDevicesOf(List<DeviceNeed> needs) {
        long sum = 0;
        for (DeviceNeed need : needs) {
            if (need instanceof DeviceNeed.Own own) {
                for (DeviceClaim.Request request : own.claim().requests()) {
                    sum += request.options().stream()
                            .mapToInt(option -> option.adminAccess() ? 0 : Math.max(1, option.count()))
                            .min()
                            .orElse(0);
                }
            }
        }
        return (int) Math.min(Integer.MAX_VALUE, sum);
    }
}
