package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Resources;
import java.util.List;
import java.util.stream.Stream;

/** All that a pod asks of a node and means to other pods. Pods that share one instance are interchangeable. */
public final class Needs {
    final NodeFilter filter;
    final ResourceRule resources;
    /** The further rules that apply; for most pods, none. */
    final List<Rule> rules;

    final List<PodSet> memberOf;

    private final boolean dependsOnOthers;

    Needs(NodeFilter filter, ResourceRule resources, List<Rule> rules, List<PodSet> memberOf) {
        this.filter = filter;
        this.resources = resources;
        this.rules = rules;
        this.memberOf = memberOf;
        this.dependsOnOthers = rules.stream().anyMatch(Conditional.class::isInstance);
    }

    /** Its requests, its pod slot included. */
    public Resources requests() {
        return resources.requests();
    }

    /** Whether a host that refuses it may accept it once other pods have been placed. */
    public boolean dependsOnOthers() {
        return dependsOnOthers;
    }

    /** Whether anything but labels, taints and resources decides where it fits. */
    public boolean isConstrained() {
        return !rules.isEmpty();
    }

    /** Why its volumes keep it off every node, present or new. */
    public List<String> volumeProblems() {
        return rules.stream()
                .filter(UnusableClaimRule.class::isInstance)
                .map(Rule::summary)
                .toList();
    }

    Stream<Rule> allRules() {
        return Stream.concat(Stream.of(filter.affinity, filter.taints, resources), rules.stream());
    }
}
