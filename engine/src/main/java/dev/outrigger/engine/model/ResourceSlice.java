package dev.outrigger.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceSlice: some of the devices of one of a driver's pools.
 *
 * @param generation the pool's. Only slices of its highest generation count
 * @param slicesInPool how many slices that generation has
 */
public record ResourceSlice(
        String name, String driver, String pool, long generation, int slicesInPool, List<Entry> devices)
        implements ClusterObject {
    /** A device, named as {@link #idOf} does, that is on one node, or reachable from those that match a selector, or with neither from all. */
    public record Entry(
            String id,
            Device device,
            @Nullable String nodeName,
            @Nullable NodeSelector nodes) {}

    public static String idOf(String driver, String pool, String device) {
        return driver + "/" + pool + "/" + device;
    }
}
