package dev.outrigger.engine.model;

/**
 * A PodGroup of {@code scheduling.k8s.io}.
 *
 * @param minCount the scheduler binds none of its pods until this many can be bound; zero if it is no gang
 * @param unmodelled a field that the engine cannot simulate; empty if it has none
 */
public record SchedulingGroup(String namespace, String name, int minCount, String unmodelled)
        implements ClusterObject {}
