package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.Gang;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.GangOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Plans nodes for each gang whole, or not at all. A gang that cannot be completed also gives up the free capacity that it had, so the nodes that came for it become unneeded. */
final class Gangs {
    /** Long enough for the nodes that came to be removed. Each attempt pays for them again, so the wait doubles. */
    private static final Duration FIRST_BACKOFF = Duration.ofMinutes(20);

    private static final Duration LONGEST_BACKOFF = Duration.ofHours(3);

    private final ClusterSnapshot snapshot;
    private final UnplacedPodReasons unplacedReasons;
    private final Consumer<List<PodGroup>> planFor;
    private final Map<PodGroup, List<Reason>> turnedDown = new HashMap<>();
    private final Map<String, GangOrder> orders = new TreeMap<>();

    Gangs(ClusterSnapshot snapshot, UnplacedPodReasons unplacedReasons, Consumer<List<PodGroup>> planFor) {
        this.snapshot = snapshot;
        this.unplacedReasons = unplacedReasons;
        this.planFor = planFor;
        Map<String, GangOrder> stored =
                Objects.requireNonNullElse(snapshot.cluster().stored().timers().gangs(), Map.of());
        snapshot.pendingPods().gangs().stream()
                .map(Gang::name)
                .filter(stored::containsKey)
                .forEach(name -> orders.put(name, stored.get(name)));
    }

    Map<String, GangOrder> toStore() {
        return orders;
    }

    /** Why each member of such a gang gets no node. */
    Map<PodGroup, List<Reason>> turnedDown() {
        return turnedDown;
    }

    void plan() {
        for (Gang gang : snapshot.pendingPods().gangs()) {
            List<Reason> reasons = gang.isComplete() ? List.of() : order(gang);
            if (!reasons.isEmpty()) {
                gang.release(snapshot.placement());
                for (PodGroup member : gang.members()) {
                    member.setAside(member.waiting());
                    turnedDown.put(member, reasons);
                }
            }
        }
    }

    /** Returns why the gang gets no nodes. An order that has come only in part starts a back-off. */
    private List<Reason> order(Gang gang) {
        Instant now = snapshot.cluster().now();
        GangOrder before = orders.getOrDefault(gang.name(), GangOrder.NONE);
        Backoff backoff = before.backoff();
        if (backoff != null && backoff.isRunningAt(now) && !backoff.isStaleAt(now, Instant.MIN)) {
            return List.of(ReasonCode.GANG_INCOMPLETE.because(
                    gang.name() + " got only a part of its nodes, so it is tried again at " + backoff.until() + ": "
                            + backoff.message()));
        }
        boolean hasAPart = gang.placed() > 0;
        List<Reason> reasons = tryToComplete(gang);
        if (reasons.isEmpty()) {
            orders.put(gang.name(), new GangOrder(true, backoff));
        } else if (before.open() && hasAPart) {
            orders.put(
                    gang.name(),
                    new GangOrder(
                            false,
                            Backoff.after(
                                    backoff,
                                    now,
                                    FIRST_BACKOFF,
                                    LONGEST_BACKOFF,
                                    reasons.get(reasons.size() - 1).message())));
        }
        return reasons;
    }

    /** Returns why that fails, having changed nothing. */
    private List<Reason> tryToComplete(Gang gang) {
        if (gang.size() < gang.needed()) {
            return List.of(ReasonCode.GANG_INCOMPLETE
                    .because(gang.name() + " needs " + Words.count(gang.needed(), "more pod") + ", and has "
                            + gang.size() + " that could get a node")
                    .withFix("Wait for its other pods to be created."));
        }
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            planFor.accept(gang.members());
            if (transaction.commitIf(gang.isComplete())) {
                return List.of();
            }
            List<PodGroup> waiting =
                    gang.members().stream().filter(PodGroup::isWaiting).toList();
            return Stream.concat(
                            Stream.of(ReasonCode.GANG_INCOMPLETE.because(
                                    gang.name() + " needs a place for " + Words.count(gang.needed(), "pod")
                                            + " at once, and only " + gang.placed() + " can get one")),
                            unplacedReasons.of(waiting).values().stream().flatMap(List::stream))
                    .distinct()
                    .toList();
        }
    }
}
