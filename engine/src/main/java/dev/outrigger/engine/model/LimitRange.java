package dev.outrigger.engine.model;

/** The requests that a LimitRange gives a container: the first stated of its defaultRequest, default, max and min. */
public record LimitRange(String namespace, String name, Resources defaultRequests) implements ClusterObject {}
