package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.NodeSpec;
import org.jspecify.annotations.Nullable;

/** One device in the placement, on an existing node or on a planned one. */
final class DeviceSlot {
    final Device device;

    /** Whether one node alone can use it. */
    final boolean local;

    /** For other devices, where they can be reached; null if everywhere. */
    final @Nullable NodeSelector nodes;

    boolean taken;

    DeviceSlot(Device device, boolean local, @Nullable NodeSelector nodes, boolean taken) {
        this.device = device;
        this.local = local;
        this.nodes = nodes;
        this.taken = taken;
    }

    boolean isReachableFrom(NodeSpec node) {
        return !local && (nodes == null || node.certainlyMatches(nodes));
    }
}
