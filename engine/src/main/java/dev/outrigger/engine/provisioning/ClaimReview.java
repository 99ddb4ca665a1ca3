package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.FailedScaleUp;
import dev.outrigger.engine.state.NodeClaim;
import dev.outrigger.engine.state.PodCount;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether the nodes of a group's open {@link NodeClaim} run the pods that they were launched for. A node that
 * other pods have filled has not failed: only pods that it would reject even when empty count against it.
 */
final class ClaimReview {
    /**
     * If a node has neither run nor rejected any of the claim's pods for this long, it was not needed and the claim is
     * closed.
     */
    private static final Duration LONGEST_WATCH = Duration.ofMinutes(30);

    /** The nodes of one order register within about this time of each other. */
    private static final Duration BOOT_SPREAD = Duration.ofMinutes(2);

    private final ClusterState cluster;
    private final ClusterSnapshot snapshot;

    private final NodeClaims claims;
    private final NodePool pool;
    private final NodeClaim claim;
    private final Instant since;
    private final Set<String> kinds;

    ClaimReview(ClusterSnapshot snapshot, NodeClaims claims, NodePool pool, NodeClaim claim) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();

        this.claims = claims;
        this.pool = pool;
        this.claim = claim;
        since = claim.since().minus(Cadence.CLOCK_SKEW);
        kinds = claim.pods().stream().map(PodCount::kind).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /**
     * Closes the claim, keeps it open or records its failure. Returns a refusal if at least half of the nodes reject
     * pods but still have time to finish their set-up.
     */
    Optional<Refusal> review(List<PodGroup> podGroups) {
        List<ArrivedNode> nodes = newNodes();
        Optional<FailedScaleUp> neverReady = failureToBecomeReady(nodes);
        if (neverReady.isPresent()) {
            fail(neverReady.get());
            return Optional.empty();
        }
        List<ArrivedNode> withoutClaimedPods = nodes.stream()
                .filter(node ->
                        node.workloads().noneMatch(pod -> isOrderedFor(pod) && !toleratesAnUnexpectedTaint(pod, node)))
                .toList();
        List<Refusal> refusals =
                new Refusals(snapshot, pool, claim, this::isOrderedFor).by(withoutClaimedPods, podGroups);
        Optional<Refusal> majorityRefusal = majorityOf(refusals, nodes);
        // On the way to a zone that never comes, earlier orders left idle nodes in the others. They lengthen the wait
        // too.
        long inWrongZones = pool.spansZones()
                ? withoutClaimedPods.stream()
                        .filter(node -> node.workloads().findAny().isEmpty())
                        .count()
                : 0;
        // The failure is provisional while its node may still finish its set-up. It outlasts the pods that showed it.
        FailedScaleUp provisionalFailure = majorityRefusal
                .map(refusal -> failure(
                        Math.max(refusals.size(), inWrongZones),
                        refusal.podGroups().stream().map(claims::kindOf).toList(),
                        refusal.node(),
                        refusal.why()))
                .orElse(refusals.isEmpty() && areHalfOfRecent(withoutClaimedPods, nodes) ? claim.suspected() : null);
        Optional<ArrivedNode> stillRefusing = withoutClaimedPods.stream()
                .filter(node -> provisionalFailure != null && node.isUnchangedSince(provisionalFailure))
                .findFirst();
        if (provisionalFailure != null
                && stillRefusing.filter(this::isPastSetUp).isPresent()) {
            fail(provisionalFailure);
            return Optional.empty();
        }
        stillRefusing.ifPresent(node -> pool.awaitSetUpOf(node.node().name()));
        List<Refusal> unfinished = refusals.stream()
                .filter(refusal -> !isPastSetUp(refusal.node()))
                .toList();
        awaitSetUp(unfinished, nodes);
        // A stale listing may not show the scale-up yet, so the claim stays open for the consistency delay.
        boolean settled = !pool.expectsNodes()
                && !hasBootingInstance()
                && !ConsistencyDelay.isRunning(claim.at(), cluster.now())
                && unfinished.isEmpty()
                && stillRefusing.isEmpty()
                && withoutClaimedPods.stream()
                        .allMatch(node ->
                                cluster.now().isAfter(node.node().created().plus(LONGEST_WATCH)));
        pool.updateMemory(draft ->
                draft.claim = settled ? null : claim.suspecting(stillRefusing.isPresent() ? provisionalFailure : null));
        return majorityRefusal;
    }

    private Optional<FailedScaleUp> failureToBecomeReady(List<ArrivedNode> nodes) {
        List<Instant> failedLaunches = Stream.concat(
                        pool.neverRegistered().stream().filter(since::isBefore),
                        pool.nodes().stream()
                                .filter(stateNode -> stateNode.isUnreadyAndIdle()
                                        && isNew(stateNode)
                                        && !failedAfterStartUp(stateNode.node()))
                                .map(stateNode -> stateNode.node().created()))
                .toList();
        return failedLaunches.isEmpty() || failedLaunches.size() < countSince(Collections.min(failedLaunches), nodes)
                ? Optional.empty()
                : Optional.of(failure(
                        failedLaunches.size(),
                        List.copyOf(kinds),
                        null,
                        Words.count(failedLaunches.size(), "instance") + " produced no ready node"));
    }

    /** Such a node was ready, or its order would have failed when its time to start ran out. */
    private boolean failedAfterStartUp(Node node) {
        return node.readinessSince()
                .isAfter(node.created().plus(pool.settings().get(ScaleUpOptions.MAX_NODE_STARTUP_TIME)));
    }

    /** The refusals as one, if they come from at least half of the nodes. A node that has finished its set-up stands for them. */
    private Optional<Refusal> majorityOf(List<Refusal> refusals, List<ArrivedNode> nodes) {
        return !areHalfOfRecent(refusals.stream().map(Refusal::node).toList(), nodes)
                ? Optional.empty()
                : refusals.stream()
                        .min(Comparator.comparing(refusal -> !isPastSetUp(refusal.node())))
                        .map(first -> new Refusal(first.node(), refusedByAny(refusals), first.why()));
    }

    /** The nodes of one order can reject different pods, so all rejected groups are collected. */
    private static List<PodGroup> refusedByAny(List<Refusal> refusals) {
        return refusals.stream()
                .flatMap(refusal -> refusal.podGroups().stream())
                .distinct()
                .toList();
    }

    /** A node pool's nodes are compared with those of their own image, or its healthy ones would hide a broken image. */
    private boolean areHalfOfRecent(List<ArrivedNode> some, List<ArrivedNode> nodes) {
        Set<String> images = some.stream().map(this::imageOf).collect(Collectors.toSet());
        List<ArrivedNode> all =
                nodes.stream().filter(node -> images.contains(imageOf(node))).toList();
        return some.stream()
                .map(node -> node.node().created())
                .min(Comparator.naturalOrder())
                .filter(first -> some.size() * 2L >= countSince(first, all))
                .isPresent();
    }

    private String imageOf(ArrivedNode node) {
        Instance instance = node.instance();
        return pool.isNodeGroup() || instance == null
                ? ""
                : pool.catalog().of(instance.offering()).type().image();
    }

    /** Ignores nodes that registered well before the first bad one, or before it was ordered, because they do not show what
     * the group launches now.
     */
    private long countSince(Instant firstBad, List<ArrivedNode> nodes) {
        Instant spread = firstBad.minus(BOOT_SPREAD);
        Instant from = firstBad.isAfter(claim.at()) && claim.at().isAfter(spread) ? claim.at() : spread;
        return nodes.stream()
                .filter(node -> node.node().created().isAfter(from))
                .count();
    }

    private List<ArrivedNode> newNodes() {
        List<Node> possible = pool.possibleNodes();
        return (possible.isEmpty() ? pool.nodes() : cluster.nodes())
                .stream()
                        .filter(stateNode ->
                                (pool.name().equals(stateNode.pool()) || possible.contains(stateNode.node()))
                                        && isNew(stateNode)
                                        && (stateNode.is(StateNode.Condition.READY)
                                                || stateNode.is(StateNode.Condition.STARTING)
                                                || (stateNode.removal() != null
                                                        && stateNode.node().ready())))
                        .map(stateNode -> ArrivedNode.of(stateNode, snapshot.nodeInfo(stateNode)))
                        .toList();
    }

    private boolean isNew(StateNode stateNode) {
        FailedScaleUp earlier = pool.memory().failedScaleUp();
        return stateNode.node().created().isAfter(since)
                && (earlier == null
                        || stateNode.node().created().isAfter(earlier.backoff().lastFailure()));
    }

    /** Instances that scale-in protection keeps above a lowered target are not on order, but may still fail to register. */
    private boolean hasBootingInstance() {
        return pool.group().isHeldAboveTarget()
                && pool.memory().unregistered().values().stream().anyMatch(since::isBefore);
    }

    private boolean isOrderedFor(PodInfo podInfo) {
        return kinds.contains(claims.kindOf(podInfo.pod()));
    }

    /** A pod that runs in spite of a taint that was not predicted says nothing about the order's other pods. */
    private boolean toleratesAnUnexpectedTaint(PodInfo pod, ArrivedNode node) {
        TemplateNode template = pool.template();
        return template != null
                && node.example().taints().stream()
                        .anyMatch(taint -> taint.blocksScheduling()
                                && pod.pod().shape().tolerates(taint)
                                && template.shape().taints().stream()
                                        .noneMatch(expected -> expected.key().equals(taint.key())));
    }

    private boolean isPastSetUp(ArrivedNode node) {
        return node.isPastSetUp(cluster.now());
    }

    /** Makes the claim's unplaced pods wait for these nodes, so that no other group scales up for them. */
    private void awaitSetUp(List<Refusal> unfinished, List<ArrivedNode> nodes) {
        unfinished.forEach(refusal -> pool.awaitSetUpOf(refusal.node().node().name()));
        Map<String, Long> served = unfinished.isEmpty()
                ? new HashMap<>()
                : nodes.stream()
                        .flatMap(ArrivedNode::workloads)
                        .collect(Collectors.groupingBy(
                                podInfo -> claims.kindOf(podInfo.pod()), HashMap::new, Collectors.counting()));
        refusedByAny(unfinished).forEach(podGroup -> {
            String kind = claims.kindOf(podGroup);
            long planned = podGroup.pods().stream().filter(PodInfo::isAssumed).count();
            served.merge(
                    kind,
                    (long) claims.await(
                            pool, podGroup, claims.countIn(claim, podGroup) - planned - served.getOrDefault(kind, 0L)),
                    Long::sum);
        });
    }

    /**
     * Builds the failure record. The first back-off doubles for each useless instance, up to a group's longest
     * back-off, so that few are launched in any half hour. Each failed trial node doubles it again.
     */
    private FailedScaleUp failure(long useless, List<String> failedKinds, @Nullable ArrivedNode node, String why) {
        Settings settings = pool.settings();
        FailedScaleUp earlier = pool.memory().failedScaleUp();
        Backoff before = earlier != null
                        && (earlier.example() == null
                                || !pool.isNodeGroup()
                                || !Collections.disjoint(earlier.podKinds(), kinds))
                ? earlier.backoff()
                : null;
        Duration first = Collections.min(List.of(
                settings.get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION)
                        .multipliedBy(1L << Math.min(useless, 16)),
                settings.get(ScaleUpOptions.MAX_NODE_GROUP_BACKOFF_DURATION)));
        Backoff backoff = before == null
                ? Backoff.after(null, cluster.now(), first, first, why)
                : before.doubled(cluster.now(), settings.get(ScaleUpOptions.NODE_GROUP_BACKOFF_RESET_TIMEOUT), why);
        return new FailedScaleUp(
                pool.group().templateVersion(),
                claim.since(),
                Lists.join(failedKinds, before == null || earlier == null ? List.of() : earlier.podKinds()),
                node == null ? null : node.node().name(),
                node == null ? null : node.example(),
                backoff);
    }

    private void fail(FailedScaleUp failed) {
        pool.updateMemory(draft -> {
            draft.failedScaleUp = failed.datedAt(cluster.now());
            draft.claim =
                    pool.expectsNodes() ? new NodeClaim(cluster.now(), claim.at(), claim.nodes(), claim.pods()) : null;
        });
    }
}
