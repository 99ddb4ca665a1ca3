package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.AffinityTerm;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.SelectorIndex;
import dev.outrigger.engine.model.SpreadConstraint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns affinity, anti-affinity and spread terms into filters. Pods with equal terms share one {@link TopologyCounts}.
 */
final class TopologyTerms {
    private record AffinityKey(TopologyCounts matchingPods, List<TopologyCounts> allTerms, boolean matchesItself) {}

    private record SpreadKey(TopologyCounts peers, int maxSkew, int minDomains, boolean matchesItself) {}

    private final Map<String, Labels> namespaceLabels = new HashMap<>();
    private final Map<List<PodSet.Clause>, PodSet> sets = new HashMap<>();
    private final SelectorIndex<PodSet> index = new SelectorIndex<>();
    private final Map<TopologyDomains.Scope, TopologyDomains> domains = new LinkedHashMap<>();
    private final Map<Record, TopologyFilter> topologyFilters = new LinkedHashMap<>();

    private final Map<Record, TopologyFilter> softSpreads = new HashMap<>();

    TopologyTerms(List<Namespace> namespaces) {
        namespaces.forEach(namespace -> namespaceLabels.put(namespace.name(), namespace.labels()));
    }

    static boolean hasTerms(PodShape shape) {
        return !(shape.affinity().isEmpty()
                && shape.antiAffinity().isEmpty()
                && shape.spread().isEmpty()
                && shape.preferences().spread().isEmpty());
    }

    /**
     * The filters for a pod's own terms. Counts start empty, so every term must be registered here before any pod is
     * placed.
     */
    List<Filter> ownFilters(Pod pod) {
        List<Filter> filters = new ArrayList<>(0);
        PodShape shape = pod.shape();
        if (!shape.affinity().isEmpty()) {
            addAffinity(pod, filters);
        }
        for (AffinityTerm term : shape.antiAffinity()) {
            filters.add(antiAffinity(pod, term));
        }
        for (SpreadConstraint constraint : shape.spread()) {
            filters.add(spread(pod, constraint, shape.spread(), topologyFilters));
        }
        return filters;
    }

    /** The pod's spreads that it only prefers. They must be registered before any pod is placed, too. */
    List<SpreadFilter> softSpreads(Pod pod) {
        List<SpreadConstraint> soft = pod.shape().preferences().spread();
        return soft.isEmpty()
                ? List.of()
                : soft.stream()
                        .map(constraint -> (SpreadFilter) spread(pod, constraint, soft, softSpreads))
                        .toList();
    }

    List<PodSet> setsContaining(Pod pod) {
        return sets.isEmpty() ? List.of() : index.find(pod.namespace(), pod.labels(), set -> contains(set, pod));
    }

    Collection<TopologyDomains> domains() {
        return domains.values();
    }

    Collection<TopologyFilter> topologyFilters() {
        return topologyFilters.values();
    }

    private void addAffinity(Pod pod, List<Filter> filters) {
        List<AffinityTerm> terms = pod.shape().affinity();
        PodSet wanted = set(terms.stream().map(term -> clause(pod, term)).toList());
        List<TopologyCounts> allCounts = terms.stream()
                .map(term -> wanted.counts(term.topologyKey(), null))
                .distinct()
                .toList();
        boolean matchesItself = contains(wanted, pod);
        for (TopologyCounts counts : allCounts) {
            filters.add(topologyFilters.computeIfAbsent(
                    new AffinityKey(counts, allCounts, matchesItself),
                    unused -> new AffinityFilter(wanted, counts, allCounts, matchesItself)));
        }
    }

    private Filter antiAffinity(Pod pod, AffinityTerm term) {
        PodSet avoided = set(List.of(clause(pod, term)));
        AntiAffinityFilter reverse = avoided.antiAffinityAgainst.computeIfAbsent(
                term.topologyKey(), key -> new AntiAffinityFilter(new TopologyCounts(key, null), null));
        return new AntiAffinityFilter(avoided.counts(term.topologyKey(), null), reverse.avoided());
    }

    private Filter spread(
            Pod pod, SpreadConstraint constraint, List<SpreadConstraint> all, Map<Record, TopologyFilter> made) {
        PodShape shape = pod.shape();
        Selector selector =
                constraint.selector().narrowedBy(constraint.matchLabelKeys(), Requirement.Operator.IN, pod.labels());
        // The scheduler counts no pod for an empty selector, though everywhere else it means all of them.
        PodSet peers = set(List.of(new PodSet.Clause(
                selector.requirements().isEmpty() ? Selector.NOTHING : selector, List.of(pod.namespace()), null)));
        TopologyDomains within = domains.computeIfAbsent(
                new TopologyDomains.Scope(
                        constraint.topologyKey(),
                        all.stream().map(SpreadConstraint::topologyKey).toList(),
                        constraint.honorNodeAffinity()
                                ? new NodeAffinityFilter(shape.nodeSelector(), shape.nodeAffinity())
                                : null,
                        constraint.honorTaints() ? new TaintFilter(shape.tolerations()) : null),
                TopologyDomains::new);
        SpreadKey key = new SpreadKey(
                peers.counts(constraint.topologyKey(), within),
                constraint.maxSkew(),
                constraint.minDomains(),
                contains(peers, pod));
        return made.computeIfAbsent(
                key,
                unused -> new SpreadFilter(key.peers(), within, key.maxSkew(), key.minDomains(), key.matchesItself()));
    }

    private static PodSet.Clause clause(Pod pod, AffinityTerm term) {
        Selector selector = term.selector()
                .narrowedBy(term.matchLabelKeys(), Requirement.Operator.IN, pod.labels())
                .narrowedBy(term.mismatchLabelKeys(), Requirement.Operator.NOT_IN, pod.labels());
        boolean ownNamespace = term.namespaces().isEmpty() && term.namespaceSelector() == null;
        return new PodSet.Clause(
                selector, ownNamespace ? List.of(pod.namespace()) : term.namespaces(), term.namespaceSelector());
    }

    private PodSet set(List<PodSet.Clause> clauses) {
        return sets.computeIfAbsent(clauses, unused -> {
            PodSet set = new PodSet(clauses);
            PodSet.Clause first = clauses.get(0);
            boolean oneNamespace =
                    first.namespaceSelector() == null && first.namespaces().size() == 1;
            index.add(oneNamespace ? first.namespaces().get(0) : null, first.selector(), set);
            return set;
        });
    }

    private boolean contains(PodSet set, Pod pod) {
        return set.contains(
                pod,
                namespaceLabels.computeIfAbsent(
                        pod.namespace(), name -> Labels.of("kubernetes.io/metadata.name", name)));
    }
}
