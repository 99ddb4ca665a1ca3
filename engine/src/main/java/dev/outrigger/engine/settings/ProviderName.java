package dev.outrigger.engine.settings;

/** Where node groups come from. */
public enum ProviderName {
    STATIC,
    AWS,
    OCI,
    CLUSTERAPI,
    OPENSHIFT,
    GKE
}
