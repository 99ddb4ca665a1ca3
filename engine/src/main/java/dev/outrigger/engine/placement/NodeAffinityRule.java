package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import org.jspecify.annotations.Nullable;

/** The node selector and the required node affinity. */
record NodeAffinityRule(Labels selector, @Nullable NodeSelector affinity) implements Rule {
    boolean matches(HostSpec spec) {
        return spec.surely(labels -> labels.containsAll(selector))
                && (affinity == null || spec.surelyMatches(affinity));
    }

    @Override
    public boolean allows(Tenant tenant, Host host) {
        return matches(host.spec());
    }

    @Override
    public String summary() {
        return "its node selector or affinity does not match";
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        HostSpec spec = host.spec();
        Labels missing = selector.filter((key, value) -> !spec.surely(labels -> labels.has(key, value)));
        // The zone is worth a word only where it is all that stands in the way.
        boolean inSomeZone = spec.possibleLabels().stream()
                .anyMatch(labels -> labels.containsAll(selector) && (affinity == null || affinity.matches("", labels)));
        return (missing.isEmpty() ? "its required node affinity does not match" : "the node lacks the label " + missing)
                + (inSomeZone ? spec.zoneDoubt() : "");
    }
}
