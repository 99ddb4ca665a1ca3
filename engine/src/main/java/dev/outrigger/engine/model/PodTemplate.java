package dev.outrigger.engine.model;

/** A PodTemplate, as a {@link ProvisioningRequest} names it. Its pod is a placeholder with the template's name. */
public record PodTemplate(Pod pod) implements ClusterObject {}
