package dev.outrigger.engine.model;

import org.jspecify.annotations.Nullable;

/** A DaemonSet's current pod template. The shape's requests are ignored: they follow from {@code resources} and admission. */
public record DaemonSet(
        String namespace,
        String name,
        Labels podLabels,
        PodShape shape,
        PodResources resources,

        @Nullable String runtimeClass)
        implements ClusterObject {}
