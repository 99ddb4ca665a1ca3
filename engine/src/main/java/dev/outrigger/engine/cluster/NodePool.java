package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Hold;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.UnmatchedNodes;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.TemplateFact;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.state.FailedScaleUp;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.engine.state.PoolLaunches;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.PriceLookUp;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node group or a node pool as one decision sees it: the provider's report, joined with its nodes and its stored memory. */
public final class NodePool {

    private final NodeGroup group;
    private final List<StateNode> nodes;
    private final GroupOptions options;
    private final Bounds bounds;
    private final LaunchStatus launchStatus;
    private final GroupTemplate groupTemplate;
    private final List<Offering> offerings;
    private final @Nullable PoolOfferings catalog;
    private final @Nullable HeldBackOfferings heldBack;
    private final @Nullable TemplateNode template;
    private final Instant now;
    private final Set<String> unfinishedNodes = new HashSet<>();
    private PoolMemory memory;

    NodePool(
            NodeGroup group,
            List<StateNode> nodes,
            UnmatchedNodes unmatched,
            GroupOptions options,
            TemplateNodes templates,
            State state,
            Instant now) {
        this.group = group;
        this.nodes = nodes;
        this.options = options;

        this.now = now;
        bounds = Bounds.of(group, options.settings(), now);
        launchStatus = new LaunchStatus(group, nodes, unmatched, state, options.settings(), now);
        memory = launchStatus.memory();
        if (group.pool() == null) {
            groupTemplate = GroupTemplate.of(this, templates, now);
            template = groupTemplate.next();
            offerings = template == null ? List.of() : offeringsOf(template);
            catalog = null;
            heldBack = null;
            memory = memory.edit(draft -> draft.learned = groupTemplate.toStore());
        } else {
            PoolLaunches before = memory.launchesOrNone();
            SeenSizes sizes = new SeenSizes(
                    group.pool(),
                    nodes,
                    before.templateVersion().equals(group.templateVersion()) ? before.sizes() : List.of(),
                    now);
            groupTemplate = GroupTemplate.NONE;
            catalog = new PoolOfferings(this, group.pool(), before.inUse(), sizes, templates.new ForPool(group, nodes));
            heldBack = new HeldBackOfferings(this, catalog, memory, state.removals(), now);
            template = catalog.ordinary()
                    .findFirst()
                    .or(() -> catalog().allowed().stream().findFirst())
                    .map(Offering::template)
                    .orElse(null);
            offerings = List.of();
            PoolLaunches launches = new PoolLaunches(
                    group.templateVersion(),
                    PoolInventory.toRemember(group, nodes, memory, now),
                    heldBack.toStore(),
                    sizes.toStore(),
                    offeringsInUse(state));
            memory = memory.edit(draft -> draft.launches = launches);
        }
        memory = memory.edit(draft -> draft.listing = new PoolMemory.Listing(
                draft.listing != null && draft.listing.listed() ? draft.listing.since() : now,
                true,
                size(),
                priceToRemember(),
                group.options()));
    }

    private List<PoolLaunches.InUse> offeringsInUse(State state) {
        return Stream.concat(
                        instanceOfferings().stream().map(InstanceOffering::id),
                        state.openCalls().stream()
                                .filter(launch -> launch.pool().equals(name()))
                                .flatMap(launch -> Objects.requireNonNull(launch.instances()).choices().stream()))
                .distinct()
                .map(catalog()::of)
                .map(offering -> new PoolLaunches.InUse(
                        offering.id(),
                        offering.type().node(),
                        offering.hourlyPrice().orElse(null)))
                .toList();
    }

    /** For a node pool, the mean price of its instances. */
    private @Nullable Double priceToRemember() {
        if (isNodeGroup()) {
            return priceCeiling().orElse(null);
        }
        OptionalDouble mean = instanceOfferings().stream()
                .flatMap(offering -> offering.hourlyPrice().stream())
                .mapToDouble(Double::doubleValue)
                .average();
        PoolMemory.Listing last = memory.listing();
        return mean.isPresent() ? Double.valueOf(mean.getAsDouble()) : last == null ? null : last.hourlyPrice();
    }

    /** If so the cloud decides what a new node is. Otherwise it is a node pool, and Outrigger chooses from its {@link #catalog}. */
    public boolean isNodeGroup() {
        return !group.isNodePool();
    }

    /** For messages: "group NAME" or "pool NAME". */
    public String title() {
        return (isNodeGroup() ? "group " : "pool ") + name();
    }

    /** Pods get their nodes from the highest weight that suits them. */
    public int weight() {
        return catalog == null ? 0 : catalog.spec().weight();
    }

    /** A node pool's offerings. */
    public PoolOfferings catalog() {
        return Objects.requireNonNull(catalog);
    }

    public HeldBackOfferings heldBack() {
        return Objects.requireNonNull(heldBack);
    }

    /** What a node of a node pool was launched as. One that matches no instance has only its labels to tell. */
    public InstanceOffering offeringOf(StateNode node) {
        Instance instance = node.instance();
        return catalog()
                .of(
                        instance == null || instance.origin() == null
                                ? OfferingId.of(node.node().labels())
                                : instance.offering());
    }

    /** The launch's first choice. A node group must have an offering. */
    public Offering offeringOf(Launch launch) {
        return launch.instances() == null
                ? offerings.get(0)
                : catalog().of(launch.instances().firstChoice());
    }

    /** The offering of each of a node pool's instances. */
    public List<InstanceOffering> instanceOfferings() {
        return group.instances().stream()
                .filter(Instance::countsTowardsTarget)
                .map(instance -> catalog().of(instance.offering()))
                .toList();
    }

    /** The offering of each node that a node pool has on order. A launch with no answer yet counts as its first choice. */
    public List<Offering> offeringsOnOrder() {
        return Stream.concat(
                        launchStatus.bootingInstances().stream()
                                .<Offering>map(instance -> catalog().of(instance.offering())),
                        launchStatus.unlisted().stream()
                                .flatMap(launch -> Collections.nCopies(launch.count(), offeringOf(launch)).stream()))
                .toList();
    }

    /** What a node of this pool should be once it has started. */
    public @Nullable TemplateNode templateOf(StateNode node) {
        return isNodeGroup() ? template : offeringOf(node).template();
    }

    public String name() {
        return group.name();
    }

    public NodeGroup group() {
        return group;
    }

    public List<StateNode> nodes() {
        return nodes;
    }

    /** The general settings with this group's overrides. */
    public Settings settings() {
        return options.settings();
    }

    /** What one more node of a node group is expected to cost. Always empty for a node pool. */
    public Optional<Double> hourlyPrice() {
        return options.hourlyPrice().or(() -> lookedUpPrice().map(PriceLookUp.Known::hourly));
    }

    /** The most that a node can cost, which is what counts towards {@code maxHourlyCost}. */
    public Optional<Double> priceCeiling() {
        return options.hourlyPrice().or(() -> lookedUpPrice().map(PriceLookUp.Known::ceiling));
    }

    /** The part of {@link #hourlyPrice} that is paid at on-demand rates. It is 1 for a given or unknown price. */
    public double onDemandShare() {
        return options.hourlyPrice().isPresent()
                ? 1
                : lookedUpPrice().map(PriceLookUp.Known::onDemandShare).orElse(1.0);
    }

    private Optional<PriceLookUp.Known> lookedUpPrice() {
        return Optional.ofNullable(memory.price()).map(PriceLookUp::known);
    }

    public Bounds bounds() {
        return bounds;
    }

    /** The predicted next node, which in a node pool is the cheapest ordinary one. Null if there is nothing to predict it from. */
    public @Nullable TemplateNode template() {
        return template;
    }

    /** What a node group can launch, zone by zone; empty if it has no template. */
    public List<Offering> offerings() {
        return offerings;
    }

    public boolean spansZones() {
        return offerings.size() > 1;
    }

    /** The pool's offerings for the given template. */
    public List<Offering> offeringsOf(TemplateNode node) {
        return node.specs().stream()
                .<Offering>map(specs -> new GroupOffering(this, node, specs))
                .toList();
    }

    /** A launch that changes the target by {@code count}, which may be negative. */
    public Launch launch(int count, String why, List<PodCount> pods) {
        return new Launch(name(), count, why, pods, new Launch.Request(target(), now));
    }

    /** A node group's template for the nodes that are on order. */
    public @Nullable TemplateNode orderedTemplate() {
        return groupTemplate.ordered();
    }

    /** Whether the node came from the pool's failed order, and runs none of the pods that the order was for. */
    public boolean isFromFailedScaleUp(StateNode stateNode) {
        FailedScaleUp failed = memory.failedScaleUp();
        return failed != null && failed.isFromFailedScaleUp(stateNode.node(), stateNode.pods());
    }

    /** Such a node is not used to predict the template, and no pod is planned onto it. */
    public boolean isIdleAndUseless(StateNode stateNode) {
        return stateNode.isIdle() && isFromFailedScaleUp(stateNode);
    }

    /** Records that a new node rejects the pods that it was launched for, but still has time to finish its set-up. */
    public void awaitSetUpOf(String node) {
        unfinishedNodes.add(node);
    }

    public boolean awaitsAnySetUp() {
        return !unfinishedNodes.isEmpty();
    }

    public boolean awaitsSetUpOf(StateNode stateNode) {
        return unfinishedNodes.contains(stateNode.name());
    }

    /** The nodes that match no instance, but may be running on one of this pool's instances. */
    public List<Node> possibleNodes() {
        return launchStatus.possibleNodes();
    }

    /** When each running instance that failed to register in time was first seen. */
    public List<Instant> neverRegistered() {
        return Lists.join(
                launchStatus.failedInstances().stream()
                        .filter(instance -> instance.state() == Instance.State.LIVE)
                        .map(instance -> memory.unregistered().getOrDefault(instance.id(), now))
                        .toList(),
                heldBack == null ? List.of() : heldBack.repeatedEarlyTerminations());
    }

    public PoolZones zones() {
        return new PoolZones(this, now);
    }

    /** The target, with growth that the cloud has not shown yet. */
    public int target() {
        return launchStatus.expectedTarget();
    }

    /** How many nodes are expected that have no Node object yet. */
    public int onOrder() {
        return launchStatus.onOrder();
    }

    /** How many nodes are on order or starting. */
    public int expectedNodes() {
        return onOrder() + count(StateNode.Condition.STARTING);
    }

    public boolean expectsNodes() {
        return expectedNodes() > 0;
    }

    /** The target or the number of instances, whichever is greater. */
    int size() {
        return Math.max(target(), group.filled());
    }

    /** The target once the open removals have lowered it. */
    public int targetAfter(List<Removal> removals) {
        return target()
                - (int) removals.stream()
                        .filter(removal -> removal.pool().equals(name())
                                && group.instance(removal.instanceId())
                                        .filter(Instance::countsTowardsTarget)
                                        .isPresent())
                        .count();
    }

    public int count(StateNode.Condition condition) {
        return (int) nodes.stream().filter(stateNode -> stateNode.is(condition)).count();
    }

    public PoolMemory memory() {
        return memory;
    }

    public void updateMemory(Consumer<PoolMemory.Draft> edit) {
        memory = memory.edit(edit);
    }

    public LaunchStatus launchStatus() {
        return launchStatus;
    }

    /** Why the pool may not grow, apart from its maximum size. */
    public List<Reason> growthBlockers() {
        List<Reason> reasons = holds(Hold::stopsGrowth);
        Stream.of(memory.backoff(), memory.growthDenial())
                .filter(backoff -> backoff != null && backoff.isRunningAt(now))
                .forEach(backoff -> reasons.add(ReasonCode.GROUP_BACKOFF.about(
                        name(), title() + " is backed off until " + backoff.until() + ": " + backoff.message())));
        PoolStatus.noOffering(this).ifPresent(reasons::add);
        if (template == null && isNodeGroup()) {
            reasons.add(ReasonCode.NO_TEMPLATE.about(
                    name(), "group " + name() + " has neither a node to copy nor a template"));
        }
        unconfirmedChange().ifPresent(reasons::add);
        return reasons;
    }

    /** Why no node may be removed from the pool, apart from its minimum size. */
    public List<Reason> removalBlockers() {
        List<Reason> reasons = holdsOnRemoval();
        if (bounds.forbidsRemovals()) {
            reasons.add(ReasonCode.SCALE_DOWN_DISABLED
                    .about(name(), "a window forbids removals from " + title())
                    .withFix("Wait for the window to close."));
        }
        reasons.addAll(options.mistakes());
        return reasons;
    }

    /** The part of {@link #removalBlockers} that comes from the cloud, such as an upgrade of its own. */
    public List<Reason> holdsOnRemoval() {
        return holds(Hold::stopsRemoval);
    }

    /** The failed look-ups that could be hiding a hold. They make removals wait, but do not reset timers. */
    public List<Reason> unknownHolds() {
        return holds(hold -> hold.scope() == Hold.Scope.UNKNOWN);
    }

    /**
     * After a termination was denied, no node is drained until the back-off ends or an empty node is terminated
     * successfully.
     */
    public Optional<Reason> againstDraining() {
        return Optional.ofNullable(memory.terminationDenial())
                .filter(denial -> denial.isRunningAt(now))
                .map(denial -> ReasonCode.CHANGE_DENIED.about(
                        name(),
                        "no node of " + title() + " is drained before " + denial.until()
                                + ", since a termination was denied: " + denial.message()));
    }

    /** The pool's failed order, if any. It limits some pods to one trial node at a time. */
    public Optional<Reason> failedScaleUpReason() {
        return Optional.ofNullable(memory.failedScaleUp())
                .map(failed -> ReasonCode.NODES_NOT_USED.about(
                        name(),
                        "the order of " + title() + " at " + failed.since() + " helped no pod that it was for: "
                                + failed.backoff().message()
                                + "; such pods get one trial node at a time, the next no sooner than "
                                + failed.backoff().until()));
    }

    /** Present while the cloud has not confirmed the last change. A group may have only one such change at a time. */
    public Optional<Reason> unconfirmedChange() {
        return launchStatus.hasUnconfirmedChange()
                ? Optional.of(ReasonCode.CHANGE_UNCONFIRMED.about(
                        name(), "the cloud has yet to show the last change of group " + name()))
                : Optional.empty();
    }

    List<TemplateFact> templateFacts() {
        return groupTemplate.facts().get();
    }

    List<Reason> optionMistakes() {
        return options.mistakes();
    }

    List<Reason> holds(Predicate<Hold> relevant) {
        return group.holds().stream()
                .filter(relevant)
                .map(hold ->
                        ReasonCode.GROUP_ON_HOLD.about(name(), hold.message()).withFix(hold.fix()))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
