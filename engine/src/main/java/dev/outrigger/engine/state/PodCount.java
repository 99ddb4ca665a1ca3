package dev.outrigger.engine.state;

import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import java.util.Arrays;

/** Stands for {@code count} pods of one {@link #kindOf kind}. */
public record PodCount(String kind, int count) {
    /** Stands for all kinds that an order has no place to list. */
    public static final String OTHER_KINDS = "*";

    /** A digest of what the pod requires of a node. It leaves out the owner, because each run of a CronJob has a new
     * one, and one owner's pods can need different nodes.
     */
    public static String kindOf(Pod pod) {
        PodShape shape = pod.shape();
        // Headroom pods are identified by name, because a percentage of headroom changes their size with the load.
        return Digest.of(
                pod.isPlaceholder()
                        ? pod.key()
                        : Arrays.asList(
                                        shape.requests(),
                                        shape.nodeSelector(),
                                        shape.nodeAffinity(),
                                        shape.tolerations(),
                                        shape.hostPorts(),
                                        shape.affinity(),
                                        shape.antiAffinity(),
                                        shape.spread())
                                + (shape.resourceClaims().isEmpty()
                                        ? ""
                                        : shape.resourceClaims().toString()));
    }
}
