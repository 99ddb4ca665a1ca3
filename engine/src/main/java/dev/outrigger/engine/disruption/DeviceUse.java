package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.devices.DeviceClaims;
import dev.outrigger.engine.devices.PublishedDevices;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A node's own devices, counted by driver.
 *
 * @param deciding the drivers that the node's use is judged by: those of accelerators, and those whose devices a workload holds. An idle network
 *     driver, which every node may run, says nothing about the node
 */
record DeviceUse(Resources published, Resources allocated, Resources byDaemons, List<String> deciding) {
    private static final DeviceUse NONE = new DeviceUse(Resources.NONE, Resources.NONE, Resources.NONE, List.of());

    static DeviceUse of(StateNode node, DeviceClaims claims) {
        List<PublishedDevices.Published> devices = claims.published().on(node.name());
        if (devices.isEmpty()) {
            return NONE;
        }
        Set<String> ofDaemons = node.pods().stream()
                .filter(Pod::belongsToNode)
                .flatMap(claims::heldBy)
                .collect(Collectors.toSet());
        Map<String, Long> published = new HashMap<>();
        Map<String, Long> allocated = new HashMap<>();
        Map<String, Long> byDaemons = new HashMap<>();
        Set<String> deciding = new TreeSet<>();
        for (PublishedDevices.Published device : devices) {
            String driver = device.device().driver();
            boolean first = published.merge(driver, 1L, Long::sum) == 1;
            allocated.merge(driver, device.allocated() ? 1L : 0, Long::sum);
            byDaemons.merge(driver, ofDaemons.contains(device.id()) ? 1L : 0, Long::sum);
            if ((first && device.device().isAccelerator())
                    || (device.allocated() && !ofDaemons.contains(device.id()))) {
                deciding.add(driver);
            }
        }
        return new DeviceUse(
                Resources.of(published), Resources.of(allocated), Resources.of(byDaemons), List.copyOf(deciding));
    }
}
