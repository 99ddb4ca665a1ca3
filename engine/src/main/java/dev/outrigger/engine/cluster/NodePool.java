package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Hold;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.UnmatchedNodes;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.TemplateFact;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.FailedScaleUp;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.PriceLookUp;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node group as one decision sees it: the provider's report, joined with the group's nodes and its stored memory. */
public final class NodePool {

    private final NodeGroup group;
    private final List<StateNode> nodes;
    private final GroupOptions options;
    private final Bounds bounds;
    private final LaunchStatus launchStatus;
    private final @Nullable TemplateNode template;
    private final @Nullable TemplateNode orderedTemplate;

    private final List<Offering> offerings;
    private final Supplier<List<TemplateFact>> templateFacts;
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
        PoolMemory.Learned learned = templates
                .learner()
                .learn(
                        group,
                        nodes.stream()
                                .filter(stateNode -> !isIdleAndUseless(stateNode))
                                .toList(),
                        memory.learned(),
                        now);
        PoolMemory.Learned kept =
                templates.learner().toKeep(learned, launchStatus.memory().learned(), nodes, now);
        memory = launchStatus.memory().edit(draft -> {
            draft.learned = kept;
            draft.listing = new PoolMemory.Listing(
                    draft.listing != null && draft.listing.listed() ? draft.listing.since() : now,
                    true,
                    size(),
                    priceCeiling().orElse(null),
                    group.options());
        });
        template = templates.predict(group, nodes, learned);
        orderedTemplate = kept.equals(learned) ? template : templates.predict(group, nodes, kept);
        offerings = template == null ? List.of() : offeringsOf(template);
        TemplateNode predicted = template;
        templateFacts = () -> predicted == null ? List.of() : templates.factsOf(group, nodes, learned, predicted);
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

    /** What one more node is expected to cost. */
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

    /** The predicted next node; null if there is nothing to predict it from. */
    public @Nullable TemplateNode template() {
        return template;
    }

    /** What the pool can launch; empty if it has no template. */
    public List<Offering> offerings() {
        return offerings;
    }

    public boolean spansZones() {
        return offerings.size() > 1;
    }

    /** The pool's offerings for the given template. */
    public List<Offering> offeringsOf(TemplateNode node) {
        return node.specs().stream()
                .map(specs -> new Offering(name(), node, specs, hourlyPrice(), priceCeiling()))
                .toList();
    }

    /** A launch that changes the target by {@code count}, which may be negative. */
    public Launch launch(int count, String why, List<PodCount> pods) {
        return new Launch(name(), count, why, pods, new Launch.Request(target(), now));
    }

    /**
     * The template for nodes that are on order. It leaves out taints that all current nodes have but that may be
     * temporary. Outrigger launches no node in the hope that such a taint is gone, but pods do wait for a node that is
     * already on order.
     */
    public @Nullable TemplateNode orderedTemplate() {
        return orderedTemplate;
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

    boolean awaitsAnySetUp() {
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
        return launchStatus.failedInstances().stream()
                .filter(instance -> instance.state() == Instance.State.LIVE)
                .map(instance -> memory.unregistered().getOrDefault(instance.id(), now))
                .toList();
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
                        name(),
                        "group " + name() + " is backed off until " + backoff.until() + ": " + backoff.message())));
        if (template == null) {
            reasons.add(ReasonCode.NO_TEMPLATE.about(
                    name(), "group " + name() + " has neither a node to copy nor a template"));
        }
        unconfirmedChange().ifPresent(reasons::add);
        return reasons;
    }

    /** Why no node may be removed from the pool, apart from its minimum size. */
    public List<Reason> removalBlockers() {
        List<Reason> reasons = holds(Hold::stopsRemoval);
        if (bounds.forbidsRemovals()) {
            reasons.add(ReasonCode.SCALE_DOWN_DISABLED
                    .about(name(), "a window forbids removals from group " + name())
                    .withFix("Wait for the window to close."));
        }
        reasons.addAll(options.mistakes());
        return reasons;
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
                        "no node of group " + name() + " is drained before " + denial.until()
                                + ", since a termination was denied: " + denial.message()));
    }

    /** The pool's failed order, if any. It limits some pods to one trial node at a time. */
    public Optional<Reason> failedScaleUpReason() {
        return Optional.ofNullable(memory.failedScaleUp())
                .map(failed -> ReasonCode.NODES_NOT_USED.about(
                        name(),
                        "the order of group " + name() + " at " + failed.since() + " helped no pod that it was for: "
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

    /** What an operator should know about the pool, whether or not it blocks anything in this scan. */
    List<Reason> warnings() {
        List<Reason> reasons = holds(hold -> hold.scope() == Hold.Scope.ADVICE_ONLY);
        reasons.addAll(options.mistakes());
        reasons.addAll(bounds.mistakes());
        failedScaleUpReason().ifPresent(reasons::add);
        if (!possibleNodes().isEmpty()) {
            reasons.add(ReasonCode.NODE_NOT_MATCHED.about(
                    possibleNodes().get(0).name(),
                    "node " + possibleNodes().get(0).name() + " matches no instance, and may run on one of group "
                            + name() + " that seems to have no node"));
        }
        if (memory.resets() > 1) {
            reasons.add(ReasonCode.SIZE_KEEPS_BEING_RESET.about(
                    name(),
                    "someone has lowered group " + name() + " again after " + memory.resets()
                            + " of Outrigger's increases"));
        }
        List<Instance> failed = launchStatus.failedInstances();
        if (!failed.isEmpty()) {
            reasons.add(ReasonCode.NEVER_REGISTERED.about(
                    name(),
                    Words.count(failed.size(), "instance") + " of group " + name()
                            + " never joined the cluster, such as "
                            + failed.get(0).id()));
        }
        return reasons;
    }

    public GroupStatus status(List<Reason> further) {
        Backoff backoff = memory.backoff();
        return new GroupStatus(
                name(),
                bounds.min(),
                bounds.max(),
                group.target(),
                count(StateNode.Condition.READY),
                count(StateNode.Condition.UNREADY),
                count(StateNode.Condition.STARTING),
                onOrder(),
                backoff == null ? 0 : backoff.failures(),
                template == null ? null : template.shape(),
                templateFacts.get(),
                hourlyPrice().orElse(null),
                Stream.of(
                                growthBlockers(),
                                removalBlockers(),
                                unknownHolds(),
                                warnings(),
                                bounds.notes(),
                                zones().shortages(),
                                PriceNotes.failure(name(), memory.price()),
                                PriceNotes.source(name(), memory.price()),
                                further)
                        .flatMap(List::stream)
                        .distinct()
                        .toList());
    }

    private List<Reason> holds(Predicate<Hold> relevant) {
        return group.holds().stream()
                .filter(relevant)
                .map(hold ->
                        ReasonCode.GROUP_ON_HOLD.about(name(), hold.message()).withFix(hold.fix()))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
