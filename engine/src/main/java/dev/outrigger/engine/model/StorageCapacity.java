package dev.outrigger.engine.model;

/** The largest volume of a class ({@code maximumVolumeSize}, else {@code capacity}) that the selected nodes can be given. */
public record StorageCapacity(String storageClass, Selector nodes, long bytes) implements ClusterObject {}
