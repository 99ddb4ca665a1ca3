package dev.outrigger.engine.config;

/** The ways to choose among groups that could all grow. */
public enum ExpanderName {
    /** Not one group, but the cheapest mix of all that are left to choose from. */
    CHEAPEST,
    RANDOM,
    LEAST_WASTE,
    MOST_PODS,
    LEAST_NODES,
    PRIORITY,
    PRICE
}
