package dev.outrigger.engine.placement;

import org.jspecify.annotations.Nullable;

/**
 * One direction of required inter-pod anti-affinity: a pod stays out of the domains in which a tally counts anyone.
 *
 * @param presence for the pod's own term, the tally that it enters so that the pods it names stay away in turn; absent
 *     where the term is another pod's
 */
record AntiAffinityRule(Tally avoided, @Nullable Tally presence) implements Rule {
    @Override
    public boolean allows(Tenant tenant, Host host) {
        return avoided.occupiedDomains() == 0
                || host.inEveryDomain(avoided.topologyKey, domain -> avoided.in(domain) == 0);
    }

    @Override
    public void book(Tenant tenant, Host host, int change) {
        if (presence != null) {
            presence.book(tenant, host, change);
        }
    }

    @Override
    public String summary() {
        return (presence == null
                        ? "another pod's anti-affinity keeps it out of the "
                        : "its anti-affinity avoids a pod in the same ")
                + avoided.topologyKey;
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        return summary() + host.spec().zoneDoubt();
    }
}
