package dev.outrigger.engine.scheduling;

import java.util.List;

/** A pod's preferences, as a rule for moving it: its new node must meet them as well as the one that it runs on. The scheduler has no such filter. */
record PreferenceFilter(NodeScore score, List<SpreadFilter> spreads) implements Filter {
    @Override
    public boolean allows(PodInfo pod, NodeInfo node) {
        NodeInfo home = pod.home;
        return home == null
                || (score.of(node.spec()) >= score.of(home.spec())
                        && (spreads.isEmpty()
                                || spreads.stream()
                                        .allMatch(spread ->
                                                spread.isInOneDomain(home, node) || spread.allows(pod, node))));
    }

    @Override
    public String summary() {
        return "it would lose a preference that its own node meets";
    }
}
