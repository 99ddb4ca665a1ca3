package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pod requires of a node, and how it affects other pods. Pods that share one of these objects are
 * interchangeable.
 */
public final class PodConstraints {
    final StaticFilters staticFilters;
    final ResourceFilter resources;
    /** The other filters that apply. Most pods have none. */
    final List<Filter> filters;

    final List<PodSet> memberOf;

    final PreferenceFilter preferences;
    final int leastDevices;
    private final @Nullable DeviceFilter devices;
    private final boolean dependsOnOthers;
    private final int number;

    /** The least {@link #score} of a node that may be launched for such a pod, for now. */
    private int leastScore = Integer.MIN_VALUE;

    PodConstraints(
            int number,
            StaticFilters filter,
            ResourceFilter resources,
            List<Filter> filters,
            List<PodSet> memberOf,
            PreferenceFilter preferences) {
        this.number = number;
        this.preferences = preferences;
        this.devices = filters.stream()
                .filter(DeviceFilter.class::isInstance)
                .map(DeviceFilter.class::cast)
                .findFirst()
                .orElse(null);
        this.leastDevices = devices == null ? 0 : devices.leastDevices();
        this.staticFilters = filter;
        this.resources = resources;
        this.filters = filters;
        this.memberOf = memberOf;
        this.dependsOnOthers = filters.stream().anyMatch(TopologyFilter.class::isInstance);
    }

    /** Unique in its placement, and small enough to index a bit set. */
    public int number() {
        return number;
    }

    /** The pod's requests, including one of the {@code pods} resource. */
    public Resources requests() {
        return resources.requests();
    }

    /** An object that is equal for pods of which {@link #admits} gives equal answers. */
    public Object nodeRules() {
        return devices == null && !isNarrowed()
                ? staticFilters
                : Arrays.asList(staticFilters, devices, preferences.score(), leastScore);
    }

    /** Whether the labels, taints and devices of a new node admit the pod, and the node is among those that it is {@linkplain #narrowTo narrowed to}. */
    public boolean admits(NodeSpec node) {
        return staticFilters.affinity.matches(node)
                && tolerates(node)
                && prefers(node)
                && (devices == null || devices.allowsEmpty(node));
    }

    /** Whether {@link #admits} depends on more than the taints. */
    public boolean isSelective() {
        return devices != null || isNarrowed() || selectedLabels().findAny().isPresent();
    }

    public boolean usesDevices() {
        return devices != null;
    }

    /** How well the node meets its preferred node affinity, and is free of taints that it would rather avoid. Higher is better. */
    public int score(NodeSpec node) {
        return preferences.score().of(node);
    }

    /** Whether any new node could differ from another in its {@link #score}, other than by its taints. */
    public boolean hasPreferredAffinity() {
        return !preferences.score().terms().isEmpty();
    }

    /** Launches only nodes of at least this {@link #score} for such pods, until {@link #widen}. They may still take free capacity on any other. */
    public void narrowTo(int score) {
        leastScore = score;
    }

    public void widen() {
        leastScore = Integer.MIN_VALUE;
    }

    public boolean prefers(NodeSpec node) {
        return !isNarrowed() || score(node) >= leastScore;
    }

    /** Whether it would like to be spread over something other than nodes. */
    public boolean prefersSpread() {
        return preferences.spreads().stream().anyMatch(spread -> !spread.isByHost());
    }

    /** How crowded the node's domains are with the pods that it would like to be apart from. Lower is better. */
    public long crowding(NodeInfo node) {
        return preferences.spreads().stream()
                .filter(spread -> !spread.isByHost())
                .mapToLong(spread -> spread.crowding(node))
                .sum();
    }

    private boolean isNarrowed() {
        return leastScore != Integer.MIN_VALUE;
    }

    public boolean tolerates(NodeSpec node) {
        return staticFilters.taints.toleratesTaintsOf(node);
    }

    /** The labels that its node selector and node affinity read. */
    public Stream<String> selectedLabels() {
        NodeSelector affinity = staticFilters.affinity.affinity();
        return Stream.concat(
                staticFilters.affinity.selector().asMap().keySet().stream(),
                affinity == null
                        ? Stream.of()
                        : affinity.terms().stream()
                                .flatMap(term -> term.expressions().stream())
                                .map(Requirement::key));
    }

    /** The labels, other than the hostname, whose values on its node matter to its volumes, to its preferences, or to its own or another pod's affinity or spread. */
    public Stream<String> topologyKeys() {
        return Stream.of(
                        filters.stream().map(Filter::topologyKey).filter(Objects::nonNull),
                        memberOf.stream().flatMap(PodSet::topologyKeys),
                        preferences.score().labels())
                .flatMap(Function.identity())
                .filter(key -> !key.equals(WellKnownLabels.HOSTNAME));
    }

    /** Whether it has a topology spread constraint over something other than nodes. */
    public boolean spreadsOverDomains() {
        return filters.stream().anyMatch(filter -> filter instanceof SpreadFilter spread && !spread.isByHost());
    }

    /** Whether a node that rejects the pod may accept it once other pods have been placed. */
    public boolean dependsOnOthers() {
        return dependsOnOthers;
    }

    /** Whether the pod has an affinity to pods of which none has a node yet. */
    public boolean awaitsOthers() {
        return dependsOnOthers && awaitedPods().findAny().isPresent();
    }

    /** Whether such an affinity selects {@code other}. */
    public boolean awaits(PodConstraints other) {
        return dependsOnOthers && awaitedPods().anyMatch(other.memberOf::contains);
    }

    private Stream<PodSet> awaitedPods() {
        return filters.stream()
                .flatMap(filter -> filter instanceof AffinityFilter affinity && affinity.hasNoMatch()
                        ? Stream.of(affinity.wanted)
                        : Stream.empty());
    }

    /** False if the pod certainly fits a node in one zone as well as in another. */
    public boolean mayDependOnZone() {
        return isConstrained()
                || !staticFilters.affinity.selector().isEmpty()
                || staticFilters.affinity.affinity() != null;
    }

    /** Whether anything besides labels, taints and resources decides where the pod fits. */
    public boolean isConstrained() {
        return !filters.isEmpty();
    }

    /** Why the pod's volumes keep it off every node, existing or new. */
    public List<String> volumeProblems() {
        return filters.stream()
                .filter(UnusableClaimFilter.class::isInstance)
                .map(Filter::summary)
                .toList();
    }

    /** The same for its resource claims. */
    public List<String> deviceProblems() {
        return devices == null ? List.of() : devices.problems().toList();
    }

    /** Whether a filter rejects the node, and will until a pod is unassigned or the {@link #hostSpreadMinimums} change. */
    boolean isRejectedForGood(PodInfo pod, NodeInfo node) {
        for (int index = 0; index < filters.size(); index++) {
            Filter filter = filters.get(index);
            if ((!(filter instanceof TopologyFilter) || (filter instanceof SpreadFilter spread && spread.isByHost()))
                    && !filter.allows(pod, node)) {
                return true;
            }
        }
        return false;
    }

    /** The fewest pods that any node has, for each of its spreads over nodes, as one number. */
    long hostSpreadMinimums() {
        long minimums = 0;
        for (int index = 0; index < filters.size(); index++) {
            minimums = filters.get(index) instanceof SpreadFilter spread && spread.isByHost()
                    ? (minimums << 16) + spread.least()
                    : minimums;
        }
        return minimums;
    }

    Stream<Filter> allFilters() {
        return Stream.concat(Stream.of(staticFilters.affinity, staticFilters.taints, resources), filters.stream());
    }
}
