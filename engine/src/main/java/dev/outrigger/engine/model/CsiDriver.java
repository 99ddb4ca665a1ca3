package dev.outrigger.engine.model;

/** A CSI driver, and whether the scheduler checks its {@link StorageCapacity} objects. */
public record CsiDriver(String name, boolean tracksCapacity) implements ClusterObject {}
