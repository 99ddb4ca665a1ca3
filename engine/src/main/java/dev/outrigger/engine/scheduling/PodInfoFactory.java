package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.devices.DeviceNeed;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a {@link PodInfo} of each pod, with one {@link PodConstraints} for all pods that are interchangeable. */
final class PodInfoFactory {
    private record FilterKey(NodeAffinityFilter affinity, TaintFilter taints) {}

    private record ResourceKey(Resources requests, boolean expendable, boolean mayPreempt) {}

    /** The constraints that depend only on a pod's shape. */
    private record Basics(StaticFilters filter, ResourceFilter resources, NodeScore score) {}

    private record ConstraintsKey(
            Basics basics, List<Filter> filters, List<PodSet> memberOf, List<SpreadFilter> softSpreads) {}

    private final IdentityHashMap<PodShape, Basics> basics = new IdentityHashMap<>();
    private final Map<FilterKey, StaticFilters> filters = new HashMap<>();
    private final Map<ResourceKey, ResourceFilter> resourceFilters = new HashMap<>();
    private final Map<ConstraintsKey, PodConstraints> constraints = new HashMap<>();
    private final TopologyTerms terms;
    private final VolumeFilters volumeFilters;
    private final DeviceAllocator devices;
    private final ResourceIndex resourceIndex;
    private final int expendableBelow;
    private @Nullable PodInfo previous;
    private int constraintsMade;

    PodInfoFactory(
            TopologyTerms terms,
            VolumeFilters volumeFilters,
            DeviceAllocator devices,
            ResourceIndex resourceIndex,
            int expendableBelow) {
        this.devices = devices;
        this.terms = terms;
        this.volumeFilters = volumeFilters;
        this.resourceIndex = resourceIndex;
        this.expendableBelow = expendableBelow;
    }

    /** A shortcut for replicas, which follow each other in name order and share their interned parts. */
    @SuppressWarnings("ReferenceEquality")
    static boolean areReplicas(Pod first, Pod second) {
        return first.shape() == second.shape()
                && first.labels().equals(second.labels())
                && first.namespace().equals(second.namespace())
                && first.claims().isEmpty()
                && second.claims().isEmpty()
                && (first.shape().resourceClaims().isEmpty()
                        || (first.nodeName() != null && second.nodeName() != null));
    }

    PodInfo of(Pod pod) {
        if (previous != null && areReplicas(previous.pod(), pod)) {
            return new PodInfo(pod, previous.constraints(), List.of());
        }
        List<Filter> filters = terms.ownFilters(pod);
        List<PodSet> memberOf = terms.setsContaining(pod);
        memberOf.forEach(set -> filters.addAll(set.antiAffinityAgainst.values()));
        if (!pod.shape().hostPorts().isEmpty()) {
            filters.add(new HostPortFilter(pod.shape().hostPorts()));
        }
        if (!pod.shape().inlineDisks().isEmpty()) {
            filters.add(new InlineDiskFilter(pod.shape().inlineDisks()));
        }
        List<DeviceNeed> needs = devices.claims().of(pod);
        if (!needs.isEmpty()) {
            filters.add(new DeviceFilter(needs, devices));
        }
        List<Attachment> attachments = pod.claims().isEmpty() ? List.of() : volumeFilters.addFilters(pod, filters);
        PodConstraints shared = constraints.computeIfAbsent(
                new ConstraintsKey(
                        basics.computeIfAbsent(pod.shape(), this::basicsOf), filters, memberOf, terms.softSpreads(pod)),
                key -> new PodConstraints(
                        nextNumber(),
                        key.basics().filter(),
                        key.basics().resources(),
                        key.filters(),
                        key.memberOf(),
                        new PreferenceFilter(key.basics().score(), key.softSpreads())));
        previous = new PodInfo(pod, shared, attachments);
        return previous;
    }

    int nextNumber() {
        return constraintsMade++;
    }

    private Basics basicsOf(PodShape shape) {
        FilterKey filter = new FilterKey(
                new NodeAffinityFilter(shape.nodeSelector(), shape.nodeAffinity()),
                new TaintFilter(shape.tolerations()));
        ResourceKey resources =
                new ResourceKey(shape.requests(), shape.priority() < expendableBelow, shape.mayPreempt());
        return new Basics(
                filters.computeIfAbsent(filter, key -> new StaticFilters(key.affinity(), key.taints())),
                resourceFilters.computeIfAbsent(
                        resources,
                        key -> new ResourceFilter(key.requests(), key.expendable(), key.mayPreempt(), resourceIndex)),
                new NodeScore(shape.preferences().nodeAffinity(), shape.tolerations()));
    }
}
