package dev.outrigger.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceClaim.
 *
 * @param allocation null until the scheduler has chosen its devices
 */
public record ResourceClaim(
        String namespace,
        String name,
        DeviceClaim spec,
        @Nullable Allocation allocation,
        boolean deleted) implements ClusterObject {
    /**
     * The devices that a claim holds.
     *
     * @param devices as {@link ResourceSlice#idOf} names them, without those that it has only admin access to
     * @param nodes where they can be reached; null if everywhere
     */
    public record Allocation(List<String> devices, @Nullable NodeSelector nodes) {}
}
