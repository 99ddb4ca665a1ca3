package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.fleet.Repairs;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.PodDecision;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.plan.Words;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.state.Resize;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a place for every pod that no ready node can take: on nodes that are on their way, or on the fewest new ones. */
public final class ScaleUp {
    private static final int REDEALS = 3;

    private final Fleet fleet;
    private final Layout layout;
    private final Room room;
    private final Demand demand;
    private final List<Batch> batches;
    private final Launches launches;
    private final Upcoming upcoming;
    private final Purchases purchases;
    /** For hosts that are in the room already, which a packing must take one by one from its supply. */
    private final Packer repacker;

    private final Market market;
    private final Expanders expanders;
    private final List<Reason> halts;

    private ScaleUp(Fleet fleet, Layout layout, Demand demand, Repairs repairs) {
        this.fleet = fleet;
        this.layout = layout;
        this.demand = demand;
        room = layout.room();
        batches = demand.batches();
        launches = new Launches(fleet, room, repairs);
        upcoming = new Upcoming(fleet, layout, launches);
        purchases = new Purchases(fleet);
        repacker = new Packer(room, room.destinations()::place);
        market = new Market(fleet, room, launches, new Packer(room, this::placeWithoutBuying), purchases, batches);
        expanders = new Expanders(
                fleet, batches.isEmpty() ? "" : batches.get(0).sample().pod().key());
        halts = new ArrayList<>(fleet.guards().againstGrowth());
        if (!fleet.settings().get(ScaleUpOptions.SCALE_UP_FROM_ZERO)
                && fleet.members().stream().noneMatch(member -> member.is(Member.Condition.READY))) {
            halts.add(ReasonCode.NO_READY_NODES.because("the cluster has no ready node, and scaleUpFromZero is false"));
        }
    }

    /** Leaves its placements in the room, so that scale-down is judged around them. */
    public static ScaleUp plan(Fleet fleet, Layout layout, Demand demand, Repairs repairs) {
        ScaleUp scaleUp = new ScaleUp(fleet, layout, demand, repairs);
        scaleUp.upcoming.serve(scaleUp.batches, scaleUp.repacker, scaleUp.purchases);
        scaleUp.purchases.review(scaleUp.batches, layout);
        if (scaleUp.halts.isEmpty()) {
            scaleUp.grow();
        }
        scaleUp.room.waiveBrokenPromises();
        return scaleUp;
    }

    private void grow() {
        reachMinimums();
        int rounds = buy();
        // A new node is a new domain, which can undo the spread of pods that were placed before it was there.
        for (int deal = 0; deal < REDEALS && room.brokenPromise().isPresent(); deal++) {
            redeal();
            rounds += 1 + buy();
        }
        if (rounds > 1) {
            dropNeedlessNodes();
        }
    }

    /** Packs the same hosts again now that all are there; failing that, frees the pods in question to be bought for. */
    private void redeal() {
        int waiting = Batch.waiting(batches);
        try (Journal.Trial trial = room.journal().trial()) {
            liftPlanned(batch -> true);
            repacker.pack(
                    batches,
                    new Shelf(
                                    room,
                                    Stream.concat(upcoming.startingHosts().stream(), launches.hosts().stream())
                                            .toList())
                            .supply(host -> true));
            Batch.placeAll(batches, this::placeWithoutBuying);
            if (trial.keepIf(Batch.waiting(batches) <= waiting)) {
                return;
            }
        }
        liftPlanned(batch -> batch.needs().dependsOnOthers());
    }

    private void liftPlanned(Predicate<Batch> chosen) {
        batches.stream()
                .filter(chosen)
                .flatMap(batch -> batch.tenants().stream())
                .filter(Tenant::isPlanned)
                .forEach(room::lift);
        room.destinations().forgetFullHosts();
    }

    private void reachMinimums() {
        for (Group group : fleet.groups()) {
            while (group.bounds().enforceMin()
                    && group.target() + launches.bought(group) < group.bounds().min()
                    && launches.againstBuying(group).isEmpty()) {
                launches.open(group, Launches.Kind.FOR_MINIMUM);
            }
        }
    }

    /** Accepts the best offer until none is left, and returns how many it took. */
    private int buy() {
        Batch.placeAll(batches, this::placeWithoutBuying);
        int rounds = 0;
        for (List<Offer> offers = market.offers(); !offers.isEmpty(); offers = market.offers()) {
            List<Host> added = expanders.choose(offers).accept().hosts();
            Batch.placeAll(
                    batches,
                    tenant -> tenant.needs().dependsOnOthers()
                            ? placeWithoutBuying(tenant)
                            : room.placeOnAny(tenant, added));
            rounds++;
        }
        return rounds;
    }

    /** Nodes bought in a later round may have room for all that an earlier one was bought for. */
    private void dropNeedlessNodes() {
        List<Host> bought = launches.hosts().stream()
                .filter(host -> kindOf(host) == Launches.Kind.FOR_PODS)
                .toList();
        for (int index = bought.size() - 1; index >= 0; index--) {
            List<Tenant> tenants = bought.get(index).arrivals();
            try (Journal.Trial trial = room.journal().trial()) {
                launches.cancel(bought.get(index));
                trial.keepIf(tenants.stream().allMatch(this::placeWithoutBuying)
                        && (tenants.isEmpty() || room.brokenPromise().isEmpty()));
            }
        }
    }

    private boolean placeWithoutBuying(Tenant tenant) {
        return room.destinations().place(tenant)
                || room.placeOnAny(tenant, upcoming.startingHosts())
                || room.placeOnAny(tenant, launches.hosts());
    }

    private Launches.@Nullable Kind kindOf(Host host) {
        Launches.Launch launch = launches.of(host);
        return launch == null ? null : launch.kind();
    }

    public List<Resize> resizes() {
        Map<Group, List<Tenant>> arrivals = new HashMap<>();
        for (Host host : launches.hosts()) {
            Launches.Launch launch = Objects.requireNonNull(launches.of(host));
            arrivals.computeIfAbsent(launch.group(), unused -> new ArrayList<>())
                    .addAll(host.arrivals());
        }
        return fleet.groups().stream()
                .filter(group -> launches.bought(group) > 0)
                .map(group -> {
                    List<Tenant> pods = arrivals.getOrDefault(group, List.of());
                    List<Tenant> real = pods.stream()
                            .filter(tenant -> !tenant.pod().isImagined())
                            .toList();
                    String why = (!pods.isEmpty() && real.isEmpty())
                            ? "for its headroom"
                            : pods.isEmpty()
                                    ? "to reach its minimum of "
                                            + group.bounds().min()
                                    : "for " + Words.count(real.size(), "pending pod") + ", such as "
                                            + real.get(real.size() - 1).pod().key();
                    return new Resize(
                            group.name(),
                            group.target(),
                            group.target() + launches.bought(group),
                            fleet.now(),
                            why,
                            Purchases.sample(pods));
                })
                .toList();
    }

    /** To be asked before scale-down moves anything. */
    public List<PodDecision> podDecisions() {
        Map<Batch, List<Reason>> refusals =
                market.refusals(batches.stream().filter(Batch::isWaiting).toList());
        refusals.values().forEach(reasons -> reasons.addAll(0, halts));
        Map<Host, Member> members = fleet.members().stream()
                .collect(Collectors.toMap(layout::host, member -> member, (first, repeat) -> first));
        List<PodDecision> decisions = new ArrayList<>(demand.ignored());
        for (Batch batch : batches) {
            for (Tenant tenant : batch.sample().pod().isImagined() ? List.<Tenant>of() : batch.tenants()) {
                Host host = tenant.host();
                decisions.add(
                        host == null
                                ? new PodDecision(
                                        tenant.pod(),
                                        PodDecision.Verdict.NO_GROUP,
                                        null,
                                        null,
                                        refusals.getOrDefault(batch, List.of()))
                                : placed(tenant.pod(), members.get(host), host));
            }
        }
        decisions.sort(
                Comparator.comparing((PodDecision decision) -> decision.pod().namespace())
                        .thenComparing(decision -> decision.pod().name()));
        return decisions;
    }

    private PodDecision placed(Pod pod, @Nullable Member member, Host host) {
        if (member != null) {
            return new PodDecision(
                    pod,
                    member.is(Member.Condition.STARTING)
                            ? PodDecision.Verdict.FITS_UPCOMING
                            : PodDecision.Verdict.FITS_EXISTING,
                    member.group(),
                    member.name(),
                    List.of());
        }
        Launches.Launch launch = Objects.requireNonNull(launches.of(host));
        return new PodDecision(
                pod,
                launch.kind() == Launches.Kind.ON_ORDER
                        ? PodDecision.Verdict.FITS_UPCOMING
                        : PodDecision.Verdict.SCALE_UP,
                launch.group().name(),
                null,
                List.of());
    }

    /** What this plan has to say about a group: why its growth is not shared, or falls short. To be asked before scale-down. */
    public List<Reason> reasonsOf(Group group) {
        boolean heldBelowMinimum = group.bounds().enforceMin()
                && group.target() + launches.bought(group) < group.bounds().min();
        List<Reason> reasons = new ArrayList<>(market.differences(group));
        int missing = batches.stream()
                .filter(batch -> batch.sample().pod().isImagined()
                        && batch.sample().pod().name().equals(group.name()))
                .mapToInt(Batch::waiting)
                .sum();
        if (missing > 0) {
            reasons.add(ReasonCode.HEADROOM_SHORT.about(
                    group.name(),
                    "group " + group.name() + " has no room for " + Words.count(missing, "pod") + " of its headroom"));
        }
        if (heldBelowMinimum || missing > 0) {
            reasons.addAll(launches.againstBuying(group));
        }
        return reasons;
    }

    public List<Reason> notices() {
        return expanders.notices();
    }
}
