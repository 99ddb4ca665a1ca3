package dev.outrigger.engine.placement;

import java.util.List;

/** One term of required inter-pod affinity. As in the scheduler, only pods that match all of the pod's terms count. */
final class AffinityRule extends Conditional {
    private final Tally companions;
    private final List<Tally> allTerms;
    private final boolean matchesItself;

    AffinityRule(Tally companions, List<Tally> allTerms, boolean matchesItself) {
        super(companions.topologyKey);
        this.companions = companions;
        this.allTerms = allTerms;
        this.matchesItself = matchesItself;
    }

    @Override
    public boolean allows(Tenant tenant, Host host) {
        // Without this exception, pods that only want each other could never start.
        boolean first = matchesItself && allTerms.stream().allMatch(tally -> tally.occupiedDomains() == 0);
        return host.inEveryDomain(
                companions.topologyKey, domain -> domain != null && (first || companions.in(domain) > 0));
    }

    @Override
    boolean stillAllows(String domain, int pods) {
        return matchesItself
                ? companions.in(domain) > pods || companions.occupiedDomains() == 1
                : companions.in(domain) > 0;
    }

    @Override
    long version() {
        return companions.version();
    }

    @Override
    public String summary() {
        return "no pod that its affinity wants is in the same " + companions.topologyKey;
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        return summary() + host.spec().zoneDoubt();
    }
}
