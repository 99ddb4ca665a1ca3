package dev.outrigger.engine.model;

/**
 * An entry of a pod's {@code resourceClaims}.
 *
 * @param source the name of a ResourceClaim that pods share, or of a template
 */
public record PodResourceClaim(String name, String source, boolean fromTemplate) {}
