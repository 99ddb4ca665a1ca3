package dev.outrigger.engine.model;

/** A LimitRange's default container requests: {@code defaultRequest}, else {@code default}, else {@code max}, else {@code min}. */
public record LimitRange(String namespace, String name, Resources defaultRequests) implements ClusterObject {}
