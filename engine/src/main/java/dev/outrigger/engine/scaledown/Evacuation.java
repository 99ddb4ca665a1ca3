package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.placement.Needs;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds places on the staying nodes for the pods of a leaving one. */
final class Evacuation {
    /** The hardest to place sorts first. */
    private record Move(Tenant tenant, double size) implements Comparable<Move> {
        @Override
        public int compareTo(Move other) {
            int byRules = Boolean.compare(
                    other.tenant.needs().isConstrained(), tenant.needs().isConstrained());
            return byRules != 0 ? byRules : Double.compare(other.size, size);
        }
    }

    private final Room room;
    private final Workloads workloads;

    Evacuation(Room room, Workloads workloads) {
        this.room = room;
        this.workloads = workloads;
    }

    /** Marks the host as leaving and moves its pods. Returns why that fails, and leaves it to the caller's trial to undo. */
    List<Reason> attempt(Host host) {
        List<Tenant> stranded = List.of();
        for (int pass = 0; ; pass++) {
            try (Journal.Trial trial = room.journal().trial()) {
                List<Tenant> moving = lift(host);
                List<Tenant> failedBefore = stranded;
                moving.sort(Comparator.comparing(tenant -> !failedBefore.contains(tenant)));
                stranded = place(moving);
                // Other pods may have taken the only room of those that failed, so those get one turn at going first.
                if (stranded.isEmpty() || stranded.size() == moving.size() || pass > 0) {
                    trial.keepIf(true);
                    return stranded.isEmpty() ? brokenPromise() : explain(stranded);
                }
            }
        }
    }

    /** Marks the hosts as leaving, moves what fits, and returns the pods that need new nodes. */
    List<Tenant> stranded(List<Host> hosts) {
        return place(hosts.stream().flatMap(host -> lift(host).stream()).toList());
    }

    /** Those of the pods that {@code goFirst} which have no place even so. Changes nothing. */
    List<Pod> strandedAmong(Host host, Predicate<Pod> goFirst) {
        return room.journal()
                .tryOut(() -> place(lift(host).stream()
                                .filter(tenant -> goFirst.test(tenant.pod()))
                                .toList())
                        .stream()
                        .map(Tenant::pod)
                        .toList());
    }

    /** As {@link #attempt}, for a node that stays anyway, where the first pod with no place says enough. */
    List<Reason> sample(Host host) {
        List<Tenant> moving = lift(host);
        for (int index = 0; index < moving.size(); index++) {
            Tenant tenant = moving.get(index);
            if (!room.destinations().place(tenant)) {
                List<Tenant> stranded = tenant.needs().dependsOnOthers()
                        ? place(moving.subList(index, moving.size()))
                        : List.of(tenant);
                return explain(stranded.subList(0, Math.min(1, stranded.size())));
            }
        }
        return List.of();
    }

    /** Returns those that need a place, hardest first. Pods that the plan has put here are among them. */
    private List<Tenant> lift(Host host) {
        room.setLeaving(host, true);
        List<Tenant> moving = new ArrayList<>();
        for (Tenant tenant : host.tenants()) {
            Pod pod = tenant.pod();
            if (!tenant.isPlanned() && workloads.surges().isInItsOwnWay(pod) && workloads.needsPlace(pod)) {
                moving.add(tenant.twin());
            } else if (!pod.endsWithNode()) {
                if (tenant.isPlanned() || pod.nodeName() == null || workloads.needsPlace(pod)) {
                    moving.add(tenant);
                }
                room.lift(tenant);
            }
        }
        Resources allocatable = host.spec().allocatable();
        return moving.stream()
                .map(tenant -> new Move(tenant, tenant.needs().requests().largestShareOf(allocatable)))
                .sorted()
                .map(Move::tenant)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private List<Tenant> place(List<Tenant> moving) {
        List<Tenant> left = moving;
        for (int before = -1;
                left.size() != before
                        && (before < 0
                                || left.stream()
                                        .anyMatch(tenant -> tenant.needs().dependsOnOthers())); ) {
            before = left.size();
            List<Tenant> stranded = new ArrayList<>(0);
            for (Tenant tenant : left) {
                if (!room.destinations().place(tenant)) {
                    stranded.add(tenant);
                }
            }
            left = stranded;
        }
        return left;
    }

    private List<Reason> brokenPromise() {
        return room
                .brokenPromise()
                .map(why -> ReasonCode.NO_PLACE_TO_MOVE_PODS.because(
                        "a pod that moves from another node would lose its place: " + why))
                .stream()
                .toList();
    }

    /** One reason for each kind of pod. */
    private List<Reason> explain(List<Tenant> stranded) {
        Map<Needs, List<Tenant>> kinds = stranded.stream()
                .collect(Collectors.groupingBy(Tenant::needs, LinkedHashMap::new, Collectors.toList()));
        return kinds.values().stream()
                .map(like -> {
                    Pod pod = like.get(0).pod();
                    String subject = (pod.isImagined()
                                    ? "a pod of the headroom of group " + pod.name()
                                    : (pod.nodeName() == null ? "pending pod " : "pod ") + pod.key())
                            + (like.size() == 1 ? " has" : " and " + (like.size() - 1) + " like it have");
                    return ReasonCode.NO_PLACE_TO_MOVE_PODS.about(
                            pod.key(),
                            subject + " nowhere else to go: "
                                    + room.destinations().whyNowhere(like.get(0)));
                })
                .toList();
    }
}
