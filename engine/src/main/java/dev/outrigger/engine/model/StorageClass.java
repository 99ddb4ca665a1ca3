package dev.outrigger.engine.model;

import org.jspecify.annotations.Nullable;

/** A StorageClass. An in-tree provisioner is given as the CSI driver that it is migrated to. */
public record StorageClass(
        String name,
        String provisioner,
        boolean waitsForConsumer,
        @Nullable NodeSelector allowedTopologies) implements ClusterObject {}
