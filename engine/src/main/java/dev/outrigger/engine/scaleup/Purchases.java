package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.GroupMemory;
import dev.outrigger.engine.state.PodSample;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Ties pending pods to the nodes that were bought for them, through a stored sample of them. It is the guard
 * against buying without end: if those nodes have come and stand empty while the pods still fit nowhere, the prediction
 * was wrong, and more of the same will not help.
 */
final class Purchases {
    private static final int SAMPLE = 24;

    private final Fleet fleet;
    private final Map<Batch, Set<String>> digests = new HashMap<>();
    private final Map<Tenant, Group> awaited = new LinkedHashMap<>();

    Purchases(Fleet fleet) {
        this.fleet = fleet;
    }

    /** One entry for each kind of pod. Of bare pods, the last is the likeliest to be still pending later. */
    static List<PodSample> sample(List<Tenant> arrivals) {
        return arrivals.stream()
                .collect(Collectors.groupingBy(Tenant::needs, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .limit(SAMPLE)
                .map(like -> new PodSample(Digest.of(identity(like.get(like.size() - 1))), like.size()))
                .toList();
    }

    /** Of each batch that the group's order is for, as many waiting pods as it was for. */
    List<Batch> boughtIn(String group, List<Batch> batches) {
        GroupMemory.Purchase purchase = memory(group).purchase();
        return purchase == null
                ? List.of()
                : batches.stream()
                        .filter(batch -> batch.isWaiting() && includes(purchase, batch))
                        .map(batch -> batch.next(countIn(purchase, batch)))
                        .toList();
    }

    /**
     * Takes out of the demand the pods for which an earlier scan found room on an order, where this one finds none.
     * Packing is a heuristic, and does not always find the same room twice. Only an order that is still whole is
     * believed, and only for pods that were there when it was made.
     */
    void setAsideBoughtFor(List<Batch> batches) {
        Map<Group, GroupMemory.Purchase> whole = new LinkedHashMap<>();
        for (Group group : fleet.groups()) {
            GroupMemory.Purchase purchase = group.memory().purchase();
            if (purchase != null && group.expectsNodes() && group.expectedNodes() >= purchase.nodes()) {
                whole.put(group, purchase);
            }
        }
        for (Batch batch : batches) {
            if (batch.isWaiting() && !batch.sample().pod().isImagined()) {
                setAside(batch, whole);
            }
        }
    }

    private void setAside(Batch batch, Map<Group, GroupMemory.Purchase> orders) {
        long room = -batch.tenants().stream()
                .filter(tenant -> tenant.isPlanned() || awaited.containsKey(tenant))
                .count();
        for (Map.Entry<Group, GroupMemory.Purchase> order : orders.entrySet()) {
            GroupMemory.Purchase purchase = order.getValue();
            room += countsIn(purchase, batch).findFirst().orElse(0);
            long newcomers = batch.tenants().stream()
                    .filter(tenant -> tenant.pod().created().isAfter(purchase.at()))
                    .count();
            int count = (int) Math.max(0, Math.min(room, batch.waiting() - newcomers));
            batch.setAside(count).forEach(tenant -> awaited.put(tenant, order.getKey()));
            room -= count;
        }
    }

    /** The pods that were set aside, each with the group whose order it waits for. */
    Map<Tenant, Group> awaited() {
        return awaited;
    }

    /** Closes each purchase whose nodes have all come, and notes those that were in vain. */
    void review(List<Batch> batches, Layout layout) {
        for (Group group : fleet.groups()) {
            GroupMemory.Purchase purchase = group.memory().purchase();
            if (purchase != null && !group.expectsNodes()) {
                List<Tenant> unhelped = boughtIn(group.name(), batches).stream()
                        .flatMap(batch -> batch.unplaced().stream())
                        .toList();
                boolean inVain = !unhelped.isEmpty()
                        && idleNodesSince(purchase.at(), group, layout)
                                .findAny()
                                .isPresent();
                group.remember(draft -> {
                    draft.purchase = null;
                    draft.futile = inVain
                            ? new GroupMemory.Purchase(
                                    purchase.at(), purchase.templateVersion(), purchase.nodes(), sample(unhelped))
                            : draft.futile;
                });
            }
            GroupMemory.Purchase futile = group.memory().futile();
            if (futile != null && !stillHolds(futile, group, layout)) {
                group.remember(draft -> draft.futile = null);
            }
        }
    }

    /** Why no more nodes of this group are bought for these pods. */
    Optional<Reason> againstBuying(Group group, Batch batch) {
        GroupMemory.Purchase futile = group.memory().futile();
        return futile == null || !includes(futile, batch)
                ? Optional.empty()
                : Optional.of(ReasonCode.NODES_NOT_USED.about(
                        group.name(),
                        "a node that group " + group.name() + " launched at " + futile.at()
                                + " for such pods did not take them"));
    }

    /** Pods wait for an order that cannot be seen just now, or they would be bought for twice. */
    Optional<Reason> awaitedFromUnreadableGroup(Batch batch) {
        Instant expired = fleet.now().minus(fleet.settings().get(ScaleUpOptions.MAX_NODE_PROVISION_TIME));
        return fleet.unreadable().entrySet().stream()
                .filter(entry -> {
                    GroupMemory.Purchase purchase = memory(entry.getKey()).purchase();
                    return purchase != null && purchase.at().isAfter(expired) && includes(purchase, batch);
                })
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** A cordoned node is idle for a reason of its own, so it holds the group back only until the time for a retry. */
    private boolean stillHolds(GroupMemory.Purchase futile, Group group, Layout layout) {
        Instant retryAt = futile.at()
                .plus(group.settings().get(ScaleUpOptions.MAX_NODE_PROVISION_TIME))
                .plus(group.settings().get(ScaleUpOptions.MAX_NODE_GROUP_BACKOFF_DURATION));
        return futile.templateVersion().equals(group.source().templateVersion())
                && (fleet.now().isBefore(retryAt)
                        || idleNodesSince(futile.at(), group, layout).anyMatch(node -> !node.cordoned()));
    }

    private static Stream<Node> idleNodesSince(Instant time, Group group, Layout layout) {
        return group.members().stream()
                .filter(member -> member.is(Member.Condition.READY)
                        && member.node().created().isAfter(time.minus(Cadence.CLOCK_SLACK))
                        && layout.host(member).tenants().stream()
                                .allMatch(tenant -> tenant.pod().endsWithNode()))
                .map(Member::node);
    }

    private boolean includes(GroupMemory.Purchase purchase, Batch batch) {
        return countIn(purchase, batch) > 0;
    }

    private int countIn(GroupMemory.Purchase purchase, Batch batch) {
        return countsIn(purchase, batch).max().orElse(0);
    }

    /** One for each order that was for such pods, the latest first. */
    private IntStream countsIn(GroupMemory.Purchase purchase, Batch batch) {
        Set<String> own = digests.computeIfAbsent(
                batch,
                unused -> batch.tenants().stream()
                        .map(Purchases::identity)
                        .distinct()
                        .map(Digest::of)
                        .collect(Collectors.toSet()));
        return purchase.pods().stream()
                .filter(sample -> own.contains(sample.pod()))
                .mapToInt(PodSample::count);
    }

    private GroupMemory memory(String name) {
        Group group = fleet.group(name);
        return group == null ? fleet.state().group(name) : group.memory();
    }

    /** Replicas come and go while an order is on its way, so they are known by their controller. */
    private static String identity(Tenant tenant) {
        Pod pod = tenant.pod();
        return pod.controller() == null ? pod.key() + "/" + pod.uid() : pod.controllerKey() + pod.claims();
    }
}
