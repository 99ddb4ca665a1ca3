package dev.outrigger.engine.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A sign of another autoscaler: a Cluster Autoscaler Deployment with replicas, its Lease, or OpenShift's ClusterAutoscaler.
 *
 * @param name {@code namespace/name}, or the bare name of a cluster-wide object
 * @param until when a Lease lapses; absent for signs that hold as long as they exist
 */
public record Rival(String kind, String name, @Nullable Instant until) implements ClusterObject {}
