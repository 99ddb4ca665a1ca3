package dev.outrigger.engine.placement;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A count of pods in each domain of one topology key. Only domains that have any take memory. */
final class Tally {
    final String topologyKey;
    private final @Nullable Domains within;
    private final Map<String, Integer> counts = new HashMap<>(4);

    /** For each count above zero, how many domains have it. This finds the least without visiting every domain. */
    private int[] domainsWithCount = new int[4];

    private int noneBelow = 1;
    private int changes;

    Tally(String topologyKey, @Nullable Domains within) {
        this.topologyKey = topologyKey;
        this.within = within;
    }

    void book(Tenant tenant, Host host, int change) {
        String domain = host.domain(topologyKey);
        boolean goingAway = tenant.pod().isTerminating() && !tenant.planned;
        if (domain == null || (within != null && (goingAway || !within.includes(host)))) {
            return;
        }
        int before = in(domain);
        int after = before + change;
        if (after == 0) {
            counts.remove(domain);
        } else {
            counts.put(domain, after);
        }
        if (after >= domainsWithCount.length) {
            domainsWithCount = Arrays.copyOf(domainsWithCount, after * 2);
        }
        domainsWithCount[before]--;
        domainsWithCount[after]++;
        noneBelow = Math.max(1, Math.min(noneBelow, after));
        changes++;
    }

    int in(@Nullable String domain) {
        return domain == null ? 0 : counts.getOrDefault(domain, 0);
    }

    int occupiedDomains() {
        return counts.size();
    }

    /** The count of the emptiest of so many domains. */
    int least(int domains) {
        if (counts.isEmpty() || counts.size() < domains) {
            return 0;
        }
        while (domainsWithCount[noneBelow] == 0) {
            noneBelow++;
        }
        return noneBelow;
    }

    /** Grows with every change. */
    int version() {
        return changes;
    }
}
