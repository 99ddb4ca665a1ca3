package dev.outrigger.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A DaemonSet's current pod template. The requests in {@code shape} are ignored: they are computed from
 * {@code resources} and the defaults that admission adds.
 *
 * @param claims the PersistentVolumeClaims that its template names
 * @param templateGeneration what pods of this template have as their label {@link #GENERATION_LABEL}; empty if unknown
 */
public record DaemonSet(
        String namespace,
        String name,
        Labels podLabels,
        PodShape shape,
        List<String> claims,
        PodResources resources,

        @Nullable String runtimeClass,
        String templateGeneration)
        implements ClusterObject {
    public static final String GENERATION_LABEL = "pod-template-generation";
}
