package dev.outrigger.engine.devices;

import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.NodeSelector;

/** What one of a pod's claims needs of a node. The selectors of each {@link DeviceClaim} here include those of its classes. */
public sealed interface DeviceNeed {
    /** A claim that is the pod's alone. It is allocated anew wherever the pod, or its replacement, goes. */
    record Own(DeviceClaim claim) implements DeviceNeed {}

    /** An extended resource, which devices serve on a node that does not advertise it. */
    record Extended(String resource, DeviceClaim claim) implements DeviceNeed {}

    /** A claim that pods share, and that the first of them to be placed will allocate. */
    record Shared(String key, DeviceClaim claim) implements DeviceNeed {}

    /** A claim that holds its devices already, and so holds its pods to the nodes that can reach them. */
    record Allocated(String key, NodeSelector nodes) implements DeviceNeed {}

    /** A claim that keeps the pod off every node. */
    record Unusable(String why) implements DeviceNeed {}
}
