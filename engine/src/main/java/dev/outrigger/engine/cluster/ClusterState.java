package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.UnmatchedNodes;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that one decision starts from: the cluster's nodes joined with the cloud's groups and the stored state. */
public final class ClusterState {
    /** A Node object that has been unready for this long, with no instance, no longer counts towards the limits. */
    private static final Duration LEFT_OVER_AFTER = Duration.ofHours(1);

    private final Cluster objects;
    private final GroupListing listing;
    private final State stored;
    private final Settings settings;
    private final Instant now;
    private final TemplateNodes templates;
    private final NodeDevices devices;
    private final CapacityRequests requests;
    private final List<StateNode> nodes;
    private final SortedMap<String, NodePool> pools = new TreeMap<>();
    private final SortedMap<String, UnreadablePool> unreadable = new TreeMap<>();
    private final ClusterHealth health;
    private final Permissions permissions;
    private final UnprovenPools unproven;
    private final Workloads workloads;
    private final ListPrices prices;

    public ClusterState(Cluster cluster, GroupListing listing, State state, Settings settings, Instant now) {
        this.objects = cluster;
        this.listing = listing;
        this.stored = state;
        this.settings = settings;
        this.now = now;
        workloads = new Workloads(cluster, settings, now);
        requests = new CapacityRequests(cluster, workloads, now);
        devices = new NodeDevices(workloads.deviceClaims(), settings);
        templates = new TemplateNodes(cluster, devices, settings);
        List<NodeGroup> sources = listing.groups().stream()
                .map(group -> withLastKnown(group, state.pool(group.name())))
                .map(group -> group.isNodePool()
                        ? PoolInventory.complete(group, state.pool(group.name()), cluster, now)
                        : group)
                .toList();
        Map<String, GroupOptions> options = new HashMap<>();
        Function<NodeGroup, GroupOptions> optionsOf =
                group -> options.computeIfAbsent(group.name(), unused -> new GroupOptions(group, settings));
        nodes = new NodeMatcher(sources, optionsOf.andThen(GroupOptions::settings), devices, state, settings, now)
                .join(cluster);
        Map<String, List<StateNode>> byGroup = nodes.stream()
                .filter(stateNode -> stateNode.pool() != null)
                .collect(Collectors.groupingBy(StateNode::pool));
        UnmatchedNodes unmatched = new UnmatchedNodes(nodes.stream()
                .filter(stateNode -> mayRunElsewhere(stateNode)
                        && (stateNode.node().ready()
                                || stateNode.pods().stream()
                                        .anyMatch(pod -> !pod.belongsToNode() && !pod.isTerminating())))
                .map(StateNode::node)
                .toList());
        for (NodeGroup group : sources) {
            pools.put(
                    group.name(),
                    new NodePool(
                            group,
                            byGroup.getOrDefault(group.name(), List.of()),
                            unmatched,
                            optionsOf.apply(group),
                            templates,
                            state,
                            now));
        }
        listing.unreadable()
                .forEach((name, why) -> unreadable.put(name, new UnreadablePool(name, why, state, settings, now)));
        health = ClusterHealth.of(nodes, state, settings, now);
        permissions = Permissions.of(cluster, health, state, settings, now);
        unproven = new UnprovenPools(nodes, pools.values(), cluster.uid(), now);
        prices = new ListPrices(pools, new PaymentTerms(settings));
        state.removals().forEach(workloads.surges()::addWaiversOf);
    }

    /** A cloud reuses node names, so a ready node that matches a terminated instance may be the node of a newer one. */
    private static boolean mayRunElsewhere(StateNode stateNode) {
        Instance instance = stateNode.instance();
        return instance == null
                || stateNode.isUnlisted()
                || (stateNode.node().ready() && instance.origin() != null && !instance.countsTowardsTarget());
    }

    /** Fills in the last known template version and options where a look-up failed. */
    private static NodeGroup withLastKnown(NodeGroup group, PoolMemory memory) {
        return group.isFullyDescribed()
                ? group
                : group.toBuilder()
                        .templateVersion(
                                memory.learned() != null
                                        ? memory.learned().templateVersion()
                                        : memory.launches() != null
                                                ? memory.launches().templateVersion()
                                                : group.templateVersion())
                        .options(
                                memory.listing() == null
                                        ? group.options()
                                        : memory.listing().options().with(group.options()))
                        .build();
    }

    public Cluster objects() {
        return objects;
    }

    /** The state as it was stored before this decision. */
    public State stored() {
        return stored;
    }

    public Settings settings() {
        return settings;
    }

    public Instant now() {
        return now;
    }

    public Permissions permissions() {
        return permissions;
    }

    public UnprovenPools unprovenPools() {
        return unproven;
    }

    public ListPrices prices() {
        return prices;
    }

    public CapacityRequests requests() {
        return requests;
    }

    public Workloads workloads() {
        return workloads;
    }

    /** Since when too many nodes have been unready, whether or not that still halts scaling. */
    public @Nullable Instant unhealthySince() {
        return health.unhealthySince();
    }

    /** All nodes, by name. */
    public List<StateNode> nodes() {
        return nodes;
    }

    /** The groups that could be read, by name. */
    public Collection<NodePool> pools() {
        return pools.values();
    }

    public @Nullable NodePool pool(@Nullable String name) {
        return name == null ? null : pools.get(name);
    }

    /** The pool of a node that is known to have one. */
    public NodePool poolOf(StateNode managed) {
        return Objects.requireNonNull(pool(managed.pool()));
    }

    public boolean areAllPoolsScheduledToZero() {
        return unreadable.isEmpty()
                && pools().stream().allMatch(pool -> pool.bounds().isScheduledToZero());
    }

    public Settings settingsOf(StateNode stateNode) {
        NodePool pool = pool(stateNode.pool());
        return pool == null ? settings : pool.settings();
    }

    /** When the next back-off after a denied scale-up ends, or the next offering is no longer held back. */
    public Instant nextRetry() {
        return Stream.concat(
                        pools().stream()
                                .map(pool -> pool.memory().growthDenial())
                                .filter(denial -> denial != null && denial.isRunningAt(now))
                                .map(Backoff::until),
                        pools().stream()
                                .filter(pool -> !pool.isNodeGroup())
                                .map(pool -> pool.heldBack().nextChange()))
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    /** Whether a failed read makes it impossible to tell if the node is needed. */
    public boolean isPartlyUnknown(StateNode stateNode) {
        return !objects.gaps().isEmpty()
                || (stateNode.pool() == null && !unreadable.isEmpty())
                || stateNode.isUnlisted();
    }

    /** Why each unreadable group could not be read, by group name. */
    public SortedMap<String, Reason> unreadable() {
        SortedMap<String, Reason> reasons = new TreeMap<>();
        unreadable.forEach((name, group) -> reasons.put(name, group.reason()));
        return reasons;
    }

    /**
     * The cluster's totals once every target size is reached: all real nodes, plus all instances that have yet to register.
     */
    public ClusterTotals totalsWithOrders() {
        ClusterTotals totals = new ClusterTotals(settings);

        for (StateNode stateNode : nodes) {
            if (stateNode.node().isVirtual()
                    || (stateNode.isLeftOver()
                            && unreadable.isEmpty()
                            && now.isAfter(stateNode.node().readinessSince().plus(LEFT_OVER_AFTER)))) {
                continue;
            }
            NodePool pool = pool(stateNode.pool());
            TemplateNode templateNode = pool == null ? null : pool.templateOf(stateNode);
            // A starting node has not advertised its GPUs yet.
            totals.add(
                    templateNode != null && stateNode.is(StateNode.Condition.STARTING)
                            ? templateNode.shape()
                            : ClusterTotals.shapeOf(stateNode.node()),
                    1);
        }
        pools().stream().filter(pool -> !pool.isNodeGroup()).forEach(pool -> addNodePool(pool, totals));
        for (NodePool pool : pools().stream().filter(NodePool::isNodeGroup).toList()) {
            totals.addCost(pool.priceCeiling(), pool.size());
            int registered = (int)
                    pool.nodes().stream().filter(StateNode::countsTowardsTarget).count();
            TemplateNode templateNode = pool.template();
            totals.add(
                    templateNode == null ? ClusterTotals.UNKNOWN_SHAPE : templateNode.shape(),
                    Math.max(0, pool.size() - registered));
        }
        unreadable.forEach((name, group) -> {
            group.addTo(totals);
            // A group that has been deleted cannot be read either, but leaves no nodes.
            if (group.wasNeverListed()
                    && nodes.stream()
                            .anyMatch(
                                    node -> node.pool() == null && !node.node().isVirtual())) {
                totals.addUnknownCost("group " + name);
            }
        });
        return totals;
    }

    private static void addNodePool(NodePool pool, ClusterTotals totals) {
        List<InstanceOffering> all = pool.instanceOfferings();
        totals.limit(
                pool.catalog().spec(),
                all.stream().map(offering -> offering.type().node()).toList());
        Optional<Double> lastKnown =
                Optional.ofNullable(pool.memory().listing()).map(PoolMemory.Listing::hourlyPrice);
        all.forEach(offering -> totals.addCost(offering.hourlyPrice().or(() -> lastKnown), 1));
        if (pool.group().pool() != null
                && pool.group().pool().failure() != null
                && all.stream().anyMatch(offering -> offering.hourlyPrice().isEmpty())) {
            totals.addUnknownCost(pool.title());
        }
        pool.launchStatus()
                .instancesWithoutNode()
                .forEach(instance ->
                        totals.add(pool.catalog().of(instance.offering()).type().node(), 1));
        for (Launch launch : pool.launchStatus().unlisted()) {
            Offering first = pool.offeringOf(launch);
            totals.add(first, launch.count());
            totals.reserve(
                    first,
                    Objects.requireNonNull(launch.instances()).choices().stream()
                            .map(pool.catalog()::of)
                            .toList(),
                    launch.count());
        }
    }

    public List<Reason> notices() {
        List<Reason> notices = new ArrayList<>(halts());
        notices.addAll(unproven.notices());
        notices.addAll(unreadable().values());
        pools().forEach(pool -> notices.addAll(PoolStatus.warnings(pool)));
        listing.notices().forEach(notice -> notices.add(ReasonCode.CONFIGURATION.because(notice)));
        SavingOptions.namedGroups(settings)
                .filter(name ->
                        !pools.containsKey(name) && !listing.unreadable().containsKey(name))
                .forEach(name -> notices.add(ReasonCode.CONFIGURATION
                        .about(
                                name,
                                "the configuration names the group " + name + ", which is not among the managed ones")
                        .withFix("Use the name that plan shows.")));
        notices.addAll(PriceNotes.notice(pools()));
        boolean needsPrices = SavingOptions.needsPrices(settings);
        pools().stream()
                .filter(pool ->
                        needsPrices && pool.isNodeGroup() && pool.hourlyPrice().isEmpty())
                .forEach(pool -> notices.add(ReasonCode.CONFIGURATION
                        .about(pool.name(), "the price of group " + pool.name() + " is unknown")
                        .withFix("List it under prices.")));
        return notices;
    }

    /** The memory to store for each pool, updated by this decision. Pools that are no longer managed are left out. */
    public Map<String, PoolMemory> memories() {
        Map<String, PoolMemory> memories = new TreeMap<>();
        unreadable.forEach((name, group) -> memories.put(name, group.memory()));
        pools.forEach((name, pool) ->
                memories.put(name, pool.memory().edit(draft -> draft.devices = devices.toStore(name))));
        return memories;
    }

    /** The interruptions that are still of use. One that matches no node is kept only while a group cannot be read. */
    public List<Interruption> interruptionsToStore() {
        Map<String, Interruption> byInstance = new TreeMap<>();
        stored.interruptions().stream()
                .filter(unused -> !unreadable.isEmpty())
                .forEach(known -> byInstance.put(known.instanceId(), known));
        nodes.stream()
                .map(StateNode::interruption)
                .filter(Objects::nonNull)
                .forEach(current -> byInstance.put(current.instanceId(), current));
        return byInstance.values().stream()
                .filter(interruption -> !interruption.isOverAt(now))
                .toList();
    }

    /** Whether a node pool's unanswered call may have launched instances that the cloud has not shown yet. */
    public boolean isUnconfirmed(Launch launch) {
        NodePool pool = pools.get(launch.pool());
        return PoolInventory.unlisted(
                        launch, pool == null ? List.of() : pool.group().instances(), now)
                > 0;
    }

    /** Whether a stored resize may still take effect without the cloud having shown it yet. */
    public boolean isUnconfirmed(Resize resize) {
        NodePool pool = pools.get(resize.pool());
        return pool == null
                ? unreadable.containsKey(resize.pool())
                : resize.equals(pool.launchStatus().unconfirmed());
    }

    public TemplateNodes templates() {
        return templates;
    }

    /** Why scaling is halted for the whole cluster, in full or in part. */
    public List<Reason> halts() {
        return pools.isEmpty() && unreadable.isEmpty()
                ? Lists.join(
                        permissions.notices(),
                        List.of(ReasonCode.NO_GROUPS.because(
                                "no node group or node pool is managed, so nothing is scaled")))
                : permissions.notices();
    }
}
