package dev.outrigger.engine.model;

import java.util.List;

/** A topology spread constraint with {@code whenUnsatisfiable: DoNotSchedule}; the others never stop a pod. */
public record SpreadConstraint(
        Selector selector,
        String topologyKey,
        int maxSkew,
        int minDomains,
        boolean honorNodeAffinity,
        boolean honorTaints,
        List<String> matchLabelKeys) {
    /** With Kubernetes' defaults for the optional fields. */
    public static SpreadConstraint of(Selector selector, String topologyKey, int maxSkew) {
        return new SpreadConstraint(selector, topologyKey, maxSkew, 1, true, false, List.of());
    }
}
