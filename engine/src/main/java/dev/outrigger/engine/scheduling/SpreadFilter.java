package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.WellKnownLabels;
import java.util.Objects;

/**
 * One topology spread constraint. A new node of a multi-zone group counts in its most likely zone. Clouds balance their
 * groups across zones, and without this guess no pod with a spread constraint would get a node from such a group.
 */
final class SpreadFilter extends TopologyFilter {
    private final TopologyCounts peers;
    private final TopologyDomains domains;
    private final int maxSkew;
    private final int minDomains;
    private final boolean matchesItself;

    SpreadFilter(TopologyCounts peers, TopologyDomains domains, int maxSkew, int minDomains, boolean matchesItself) {
        super(peers.topologyKey);
        this.peers = peers;
        this.domains = domains;
        this.maxSkew = maxSkew;
        this.minDomains = minDomains;
        this.matchesItself = matchesItself;
    }

    @Override
    public boolean allows(PodInfo pod, NodeInfo node) {
        String domain = node.domain(peers.topologyKey);
        return domain != null && skewAfterArrival(domain) <= maxSkew;
    }

    @Override
    boolean stillAllows(String domain, int pods) {
        return peers.in(domain) - least() <= maxSkew;
    }

    @Override
    long version() {
        return (long) peers.version() + domains.version();
    }

    @Override
    public String summary() {
        return "it would break its spread over " + peers.topologyKey;
    }

    @Override
    public String failure(PodInfo pod, NodeInfo node) {
        String domain = node.domain(peers.topologyKey);
        return domain == null
                ? "the node lacks the label " + peers.topologyKey + " that its spread needs"
                : summary() + " (skew " + skewAfterArrival(domain) + ", at most " + maxSkew + ")";
    }

    private int skewAfterArrival(String domain) {
        return peers.in(domain) + (matchesItself ? 1 : 0) - least();
    }

    boolean isInOneDomain(NodeInfo one, NodeInfo other) {
        return Objects.equals(one.domain(peers.topologyKey), other.domain(peers.topologyKey));
    }

    /** How many times {@code maxSkew} the node's domain has of the selected pods. A node outside all domains is as bad as any. */
    long crowding(NodeInfo node) {
        String domain = node.domain(peers.topologyKey);
        return domain == null ? Integer.MAX_VALUE : peers.in(domain) / Math.max(1, maxSkew);
    }

    boolean isByHost() {
        return peers.topologyKey.equals(WellKnownLabels.HOSTNAME);
    }

    int least() {
        return domains.size() < minDomains ? 0 : peers.least(domains.size());
    }
}
