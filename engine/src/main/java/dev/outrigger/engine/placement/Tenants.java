package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Tenant} of each pod, with one {@link Needs} for all pods that are interchangeable. */
final class Tenants {
    private record FilterKey(NodeAffinityRule affinity, TaintRule taints) {}

    private record ResourceKey(Resources requests, boolean expendable, boolean mayPreempt) {}

    /** The part of a pod's needs that follows from its shape alone. */
    private record Basics(NodeFilter filter, ResourceRule resources) {}

    private record NeedsKey(Basics basics, List<Rule> rules, List<PodSet> memberOf) {}

    private final IdentityHashMap<PodShape, Basics> basics = new IdentityHashMap<>();
    private final Map<FilterKey, NodeFilter> filters = new HashMap<>();
    private final Map<ResourceKey, ResourceRule> resourceRules = new HashMap<>();
    private final Map<NeedsKey, Needs> needs = new HashMap<>();
    private final Relations relations;
    private final Storage storage;
    private final Slots slots;
    private final int expendableBelow;
    private @Nullable Tenant previous;

    Tenants(Relations relations, Storage storage, Slots slots, int expendableBelow) {
        this.relations = relations;
        this.storage = storage;
        this.slots = slots;
        this.expendableBelow = expendableBelow;
    }

    /** A shortcut for replicas, which follow each other in name order and share their interned parts. */
    @SuppressWarnings("ReferenceEquality")
    static boolean areReplicas(Pod first, Pod second) {
        return first.shape() == second.shape()
                && first.labels().equals(second.labels())
                && first.namespace().equals(second.namespace())
                && first.claims().isEmpty()
                && second.claims().isEmpty();
    }

    Tenant of(Pod pod) {
        if (previous != null && areReplicas(previous.pod(), pod)) {
            return new Tenant(pod, previous.needs(), List.of());
        }
        List<Rule> rules = relations.ownRules(pod);
        List<PodSet> memberOf = relations.setsContaining(pod);
        memberOf.forEach(set -> rules.addAll(set.repulsions.values()));
        if (!pod.shape().hostPorts().isEmpty()) {
            rules.add(new HostPortRule(pod.shape().hostPorts()));
        }
        List<Attachment> attachments = pod.claims().isEmpty() ? List.of() : storage.addRules(pod, rules);
        Needs shared = needs.computeIfAbsent(
                new NeedsKey(basics.computeIfAbsent(pod.shape(), this::basicsOf), rules, memberOf),
                key -> new Needs(key.basics().filter(), key.basics().resources(), key.rules(), key.memberOf()));
        previous = new Tenant(pod, shared, attachments);
        return previous;
    }

    private Basics basicsOf(PodShape shape) {
        FilterKey filter = new FilterKey(
                new NodeAffinityRule(shape.nodeSelector(), shape.nodeAffinity()), new TaintRule(shape.tolerations()));
        ResourceKey resources =
                new ResourceKey(shape.requests(), shape.priority() < expendableBelow, shape.mayPreempt());
        return new Basics(
                filters.computeIfAbsent(filter, key -> new NodeFilter(key.affinity(), key.taints())),
                resourceRules.computeIfAbsent(
                        resources, key -> new ResourceRule(key.requests(), key.expendable(), key.mayPreempt(), slots)));
    }
}
