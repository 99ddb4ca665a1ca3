package dev.outrigger.engine.model;

/** How many volumes each CSI driver can attach to a node. Drivers with no limit are absent. */
public record CsiNode(String name, Resources attachLimits) implements ClusterObject {}
