package dev.outrigger.engine.model;

/** A namespace, with those annotations that {@link Annotations#matters}. */
public record Namespace(String name, Labels labels, Labels annotations) implements ClusterObject {}
