package dev.outrigger.engine.model;

/** A ResourceClaimTemplate. Each pod that names it gets a claim of its own, which is deleted with the pod. */
public record ResourceClaimTemplate(String namespace, String name, DeviceClaim spec) implements ClusterObject {}
