package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.placement.Destinations;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Needs;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Sizes;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.PodDecision;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pending pods, in batches, in the order in which they get room. */
public final class Demand {
    /** Priority first, as in the scheduler; then those that are hard to place, which leaves the gaps to the easy ones. */
    private static final Comparator<Batch> ORDER = Comparator.comparingInt(Batch::priority)
            .reversed()
            .thenComparing(batch -> !batch.needs().isConstrained());

    private record BatchKey(Needs needs, int priority, boolean mayBuy) {}

    private final Room room;
    private final List<Batch> buying = new ArrayList<>();
    /** Pods that get no node of their own, but that the scheduler may bind any moment, so that their room is taken. */
    private final List<Batch> passive = new ArrayList<>();

    private final List<PodDecision> settled = new ArrayList<>();
    private final Map<Tenant, List<Reason>> objections = new HashMap<>();
    private Instant nextChange = Instant.MAX;

    public Demand(Fleet fleet, Layout layout) {
        room = layout.room();
        Map<String, Member> members = fleet.members().stream()
                .collect(Collectors.toMap(Member::name, member -> member, (first, repeat) -> first));
        Map<BatchKey, Batch> batches = new LinkedHashMap<>();
        for (Pod pod : fleet.cluster().pods()) {
            if (pod.nodeName() != null || pod.isFinished() || pod.isTerminating()) {
                continue;
            }
            List<Reason> reasons = Eligibility.objections(pod, fleet.settings(), fleet.now());
            Member nominated = pod.nominatedNode() == null ? null : members.get(pod.nominatedNode());
            if (nominated != null && nominated.is(Member.Condition.READY)) {
                room.seat(room.tenant(pod), layout.host(nominated));
                settled.add(new PodDecision(
                        pod,
                        PodDecision.Verdict.FITS_EXISTING,
                        nominated.group(),
                        nominated.name(),
                        List.of(ReasonCode.NOMINATED.about(
                                nominated.name(), "the scheduler is making room for it on " + nominated.name()))));
            } else if (has(reasons, ReasonCode.SCHEDULING_GATED) || has(reasons, ReasonCode.EXPENDABLE)) {
                settled.add(new PodDecision(pod, PodDecision.Verdict.IGNORED, null, null, reasons));
            } else {
                Tenant tenant = room.tenant(pod);
                batches.computeIfAbsent(
                                new BatchKey(tenant.needs(), pod.shape().priority(), reasons.isEmpty()),
                                unused -> new Batch())
                        .add(tenant);
                if (!reasons.isEmpty()) {
                    objections.put(tenant, reasons);
                }
                if (has(reasons, ReasonCode.POD_TOO_YOUNG)) {
                    nextChange = Collections.min(
                            List.of(nextChange, pod.created().plus(Eligibility.delay(pod, fleet.settings()))));
                }
            }
        }
        batches.forEach((key, batch) -> (key.mayBuy() ? buying : passive).add(batch));
        Sizes sizes = new Sizes(
                buying.stream().flatMap(batch -> batch.tenants().stream()).toList());
        buying.sort(ORDER.thenComparing(Batch::needs, sizes.largestFirst()));
        buying.addAll(Reserve.of(fleet, room));
    }

    /** Gives the pods the room that ready nodes have, those with the fewest nodes to choose from first. */
    public void placeOnReadyNodes() {
        Destinations ready = room.destinations();
        Map<Batch, Integer> choices = new HashMap<>();
        List<Batch> all = Stream.concat(passive.stream(), buying.stream())
                .filter(Batch::isWaiting)
                .collect(Collectors.toCollection(ArrayList::new));
        all.forEach(batch -> choices.put(batch, ready.choices(batch.sample())));
        all.sort(ORDER.thenComparing(batch -> choices.getOrDefault(batch, 0)));
        Batch.placeAll(all, ready::place);
        // The scheduler binds these long before a new node can change the domains, so no promise needs keeping.
        all.stream()
                .flatMap(batch -> batch.tenants().stream())
                .filter(Tenant::isPlanned)
                .forEach(tenant -> room.seat(tenant, Objects.requireNonNull(tenant.host())));
    }

    /** A pod that still has no place and would fit this host. */
    public Optional<Pod> waitingFor(Host host) {
        return buying.stream()
                .filter(Batch::isWaiting)
                .map(Batch::next)
                .filter(tenant -> room.fits(tenant, host))
                .map(Tenant::pod)
                .findFirst();
    }

    /** The nodes on which headroom has its place by now. */
    public Set<String> headroomNodes() {
        return buying.stream()
                .filter(batch -> batch.sample().pod().isImagined())
                .flatMap(batch -> batch.tenants().stream())
                .map(Tenant::host)
                .filter(Objects::nonNull)
                .map(host -> host.spec().nodeName())
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** When the next pod that is too young stops being so. */
    public Instant nextChange() {
        return nextChange;
    }

    List<Batch> batches() {
        return buying;
    }

    /** The decisions that no group has a part in. */
    List<PodDecision> ignored() {
        return Stream.concat(
                        settled.stream(),
                        passive.stream()
                                .flatMap(batch -> batch.tenants().stream())
                                .map(tenant -> new PodDecision(
                                        tenant.pod(),
                                        PodDecision.Verdict.IGNORED,
                                        null,
                                        null,
                                        objections.getOrDefault(tenant, List.of()))))
                .toList();
    }

    private static boolean has(List<Reason> reasons, ReasonCode code) {
        return reasons.stream().anyMatch(reason -> reason.code() == code);
    }
}
