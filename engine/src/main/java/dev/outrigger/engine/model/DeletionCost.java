package dev.outrigger.engine.model;

/**
 * A pod's {@code controller.kubernetes.io/pod-deletion-cost}. A ReplicaSet that scales in deletes its pods with the
 * lowest cost first. A pod with no such annotation costs 0.
 *
 * @param ours Outrigger set it: {@link Annotations#OUR_DELETION_COST} holds the same text as the cost's annotation
 */
public record DeletionCost(int value, boolean ours) {}
