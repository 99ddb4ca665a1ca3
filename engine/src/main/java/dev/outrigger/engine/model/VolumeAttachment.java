package dev.outrigger.engine.model;

/** A PersistentVolume that is attached to a node, or is being attached or detached. */
public record VolumeAttachment(String name, String driver, String nodeName, String volume) implements ClusterObject {}
