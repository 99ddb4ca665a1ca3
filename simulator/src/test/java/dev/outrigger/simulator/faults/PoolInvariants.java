package dev.outrigger.simulator.faults;

import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks each launch in a node pool: that it was stored first, is needed, keeps the limits and repeats no failure. */
final class PoolInvariants {
    /** The invocation that first stored a call, and when. */
    private record Order(ReadTracker by, Instant at, int position, Command command) {}

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final ScheduleModel schedules;
    private final LimitInvariant limits;
    private final WastedLaunchInvariant waste;
    private final Map<String, Order> orders = new HashMap<>();

    /** Each pool's faulty instances since its last good launch or the last state loss. */
    private final Map<Group, List<SimulatedInstance>> faulty = new HashMap<>();

    private final Map<Group, List<Instant>> repeats = new HashMap<>();
    private final Map<ReadTracker, List<SimulatedInstance>> launchedFor = new HashMap<>();
    private boolean anyUndersized;

    PoolInvariants(
            Simulation simulation,
            InvariantChecker checker,
            ScheduleModel schedules,
            LimitInvariant limits,
            WastedLaunchInvariant waste) {
        this.simulation = simulation;
        this.checker = checker;
        this.schedules = schedules;
        this.limits = limits;
        this.waste = waste;
    }

    void beforeWrite(ReadTracker.Write write) {
        if (write.call().is(Call.Kind.SAVE)) {
            for (Command command : write.by().stored.commands()) {
                command.launches().stream()
                        .filter(launch -> launch.call() != null)
                        .forEach(launch -> orders.putIfAbsent(
                                launch.call().token(),
                                new Order(
                                        write.by(),
                                        write.issued(),
                                        simulation.timeline().entries().size(),
                                        command)));
            }
        }
    }

    void onEvent(Event event, ReadTracker.@Nullable Write write) {
        if (event instanceof StoreLost) {
            faulty.clear();
            repeats.clear();
        } else if (event instanceof CloudEvent.Launched launch
                && launch.instance().group().isNodePool()) {
            check(launch.instance(), write);
        }
    }

    /** The first pod or minimum size that a pool could serve now. */
    Optional<Violation> workLeft() {
        for (PoolSpec spec : simulation.settings().get(ProviderOptions.NODE_POOLS)) {
            Group pool = simulation.cloud().group(spec.name());
            for (SimulatedPod pod : simulation.cluster().unschedulablePods()) {
                if (!pod.isDaemon()
                        && offeringsFor(pod.workload(), spec).stream()
                                .anyMatch(node -> simulation.cluster().zoneAdmits(pod.workload(), node.labels())
                                        && mayAdd(node, spec, pool))) {
                    return Optional.of(new Violation(
                            Invariant.EVERY_POD_THAT_CAN_RUN_DOES,
                            pod.key() + " would fit on a new node of " + pool.name()));
                }
            }
            if (countedIn(pool).size() < schedules.now(pool).min()
                    && offerings(spec).anyMatch(node -> isOrdinary(node) && mayAdd(node, spec, pool))) {
                return Optional.of(
                        new Violation(Invariant.EVERY_GROUP_REACHES_ITS_SIZE, pool.name() + " lacks its minimum"));
            }
        }
        return simulation.store().state().openCalls().stream()
                .findFirst()
                .map(open -> new Violation(
                        Invariant.NO_CHURN_GOES_ON, "the launch of " + open.describe() + " is still open"));
    }

    /** The instance is not in its pool yet. */
    private void check(SimulatedInstance instance, ReadTracker.Write write) {
        String token = tokenOf(instance);
        Order order = orders.get(token);
        boolean known = simulation.store().state().openCalls().stream()
                .anyMatch(open -> open.call().token().equals(token));
        if (order == null
                || (!known
                        && order.by()
                                .events(order.position(), StoreLost.class)
                                .findAny()
                                .isEmpty()
                        && !order.by().lostItsLease())) {
            checker.reportViolation(
                    Invariant.EVERY_LAUNCH_IS_STORED_FIRST,
                    instance + " is launched by a call that the state does not hold",
                    Optional.empty());
            return;
        }
        anyUndersized |= instance.bootOutcome() == BootOutcome.JOINS_SMALLER;
        Group pool = instance.group();
        checkLimits(instance, order, write);
        boolean forPods = order.command().reason() == CommandReason.SCALE_UP
                && !schedules.around(order.at(), pool, ScheduleModel.Bounds::minEnforced)
                && simulation.settings().get(SavingOptions.HEADROOM).isEmpty();
        if (forPods) {
            List<Workload> waiting = unplaced(order.by().view);
            checkNeeded(instance, order, waiting);
            checkKind(instance, waiting);
            checkRepeat(pool, order);
        }
        if (WastedLaunchInvariant.isCorrect(instance.bootOutcome())
                || order.by().lostItsLease()) {
            faulty.remove(pool);
            repeats.remove(pool);
        } else if (forPods || faulty.containsKey(pool)) {
            faulty.computeIfAbsent(pool, none -> new ArrayList<>()).add(instance);
        }
    }

    private void checkLimits(SimulatedInstance instance, Order order, ReadTracker.Write write) {
        Group pool = instance.group();
        limits.checkCluster(
                1,
                LimitInvariant.price(instance),
                new ReadTracker.Write(order.by(), write.call(), write.issued(), write.reads()),
                pool);
        Predicate<List<SimulatedInstance>> within =
                others -> cores(others) + instance.expectedNode().capacity().cpu() <= mostCores(specOf(pool))
                        && Stream.of(order.at(), write.issued())
                                .anyMatch(time -> schedules.around(time, pool, bounds -> others.size() < bounds.max()));
        if (!within.test(pool.liveInstances())) {
            checker.reportViolation(
                    Invariant.NO_BOUND_IS_PASSED, instance + " passes the limits of " + pool.name(), Optional.empty());
        }
    }

    /** An instance needs at least one pod that the instances of earlier scans, which are still to become ready, do not hold. */
    private void checkNeeded(SimulatedInstance instance, Order order, List<Workload> waiting) {
        List<SimulatedInstance> own = launchedFor.computeIfAbsent(order.by(), none -> new ArrayList<>());
        own.add(instance);
        List<SimulatedInstance> upcoming = simulation.cloud().nodePools().all().stream()
                .flatMap(pool -> pool.liveInstances().stream())
                .filter(other -> !anyUndersized
                        && ScaleUpInvariant.isUpcoming(other)
                        && !checker.lifecycle.isInterrupted(other)
                        && other.node()
                                .filter(node -> node.view().cordoned()
                                        || node.view().taints().contains(OutsideActors.THIRD_PARTY_TAINT))
                                .isEmpty()
                        && orders.get(tokenOf(other)).position() < order.position()
                        && !orders.get(tokenOf(other)).by().equals(order.by()))
                .toList();
        if (own.size() > podsLeft(waiting, upcoming, order)) {
            checker.reportViolation(
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    instance + " is launched although " + upcoming + " will do",
                    Optional.empty());
        }
    }

    /** An upper bound: for each workload, every pod of the others first takes a whole node, the best ones first. */
    private long podsLeft(List<Workload> waiting, List<SimulatedInstance> upcoming, Order order) {
        long left = 0;
        for (Workload workload : waiting.stream().distinct().toList()) {
            long pods = Collections.frequency(waiting, workload);
            long held = !workload.shape().spread().isEmpty()
                            || !workload.shape().affinity().isEmpty()
                    ? 0
                    : upcoming.stream()
                            .map(other -> Capacity.ofNewNode(workload, asKnownTo(order, other), simulation.cluster()))
                            .sorted(Comparator.reverseOrder())
                            .skip(waiting.size() - pods)
                            .mapToLong(Long::longValue)
                            .sum();
            left += Math.max(0, pods - held);
        }
        return left;
    }

    private void checkKind(SimulatedInstance instance, List<Workload> waiting) {
        NodeTemplate node = declared(instance);
        PoolSpec spec = specOf(instance.group());
        if (!isOrdinary(node)
                && waiting.stream()
                        .noneMatch(workload -> offeringsFor(workload, spec).contains(node))) {
            checker.reportViolation(
                    Invariant.NO_NEEDLESS_GPU_OR_ARCHITECTURE,
                    instance + " is of a kind that no pending pod needs",
                    Optional.empty());
        }
    }

    /** Counts only pods that were waiting at every failed launch, since a new kind of pod may need another image. */
    private void checkRepeat(Group pool, Order order) {
        List<Workload> waiting =
                waste.waiting(order.by().view).stream().distinct().toList();
        List<SimulatedInstance> failed = faulty.getOrDefault(pool, List.of());
        if (failed.isEmpty()
                || waiting.size() != 1
                || !failed.stream()
                        .allMatch(instance -> WastedLaunchInvariant.isUseless(instance, waiting)
                                && waste.waiting(orders.get(tokenOf(instance)).by().view).stream()
                                        .distinct()
                                        .toList()
                                        .equals(waiting))
                || failed.stream().noneMatch(instance -> waste.faultWasVisible(instance, order.by()))) {
            return;
        }
        List<Instant> times = repeats.computeIfAbsent(pool, none -> new ArrayList<>());
        times.removeIf(time -> simulation.timeline().since(time).compareTo(WastedLaunchInvariant.PERIOD) > 0);
        times.add(simulation.timeline().now());
        if (times.size() > waste.mostRepeats()) {
            checker.reportViolation(
                    Invariant.NO_MONEY_IS_WASTED,
                    pool.name() + " launches " + times.size() + " more instances in half an hour, although " + failed
                            + " could run none of the pending pods");
        }
    }

    /** One entry for each pod that is unbound, or on a node that is being drained. */
    private List<Workload> unplaced(Cluster view) {
        Set<String> draining = view.nodes().stream()
                .filter(node -> node.hasTaint(WellKnownTaints.TO_BE_DELETED) || checker.lifecycle.isTakenAway(node))
                .map(Node::name)
                .collect(Collectors.toSet());
        return view.pods().stream()
                .filter(pod -> !pod.isDaemon() && (pod.nodeName() == null || draining.contains(pod.nodeName())))
                .<Workload>flatMap(pod ->
                        simulation.cluster().workloads().stream().filter(workload -> Capacity.isOf(workload, pod)))
                .toList();
    }

    /** The nodes that the workload may get: amd64 before arm64, and without a GPU before one with. The pod's zone plays no part in that. */
    private List<NodeTemplate> offeringsFor(Workload workload, PoolSpec spec) {
        ToIntFunction<NodeTemplate> rank = node -> (node.labels().has(WellKnownLabels.ARCH, "amd64") ? 0 : 2)
                + (node.allocatable().has(TestGroup.GPU) ? 1 : 0);
        List<NodeTemplate> suiting = offerings(spec)
                .filter(node -> Capacity.inAnyZone(workload, node, simulation.cluster()) > 0)
                .toList();
        int lowest = suiting.stream().mapToInt(rank).min().orElse(0);
        return suiting.stream().filter(node -> rank.applyAsInt(node) == lowest).toList();
    }

    private Stream<NodeTemplate> offerings(PoolSpec spec) {
        return simulation.cloud().nodePools().types().stream()
                .flatMap(type -> type.offers().stream().map(offer -> nodeOf(spec, type.idOf(offer))))
                .filter(node -> spec.admits(node.labels()));
    }

    /** Until an instance is launched, all that is known of it is the first choice of its call. */
    private NodeTemplate asKnownTo(Order order, SimulatedInstance instance) {
        String token = tokenOf(instance);
        return instance.launched().isBefore(order.at())
                ? declared(instance)
                : orders.get(token).command().launches().stream()
                        .filter(launch ->
                                launch.call() != null && launch.call().token().equals(token))
                        .map(launch -> nodeOf(
                                specOf(instance.group()), launch.instances().firstChoice()))
                        .findFirst()
                        .orElseThrow();
    }

    private NodeTemplate declared(SimulatedInstance instance) {
        return nodeOf(
                specOf(instance.group()),
                instance.purchase().orElseThrow().origin().offering());
    }

    private NodeTemplate nodeOf(PoolSpec spec, OfferingId offering) {
        NodeTemplate type = simulation.cloud().nodePools().typeOf(offering).node();
        return NodeTemplate.of(
                spec.nodeLabels().with(type.labels()).with(offering.labels()),
                spec.taints(),
                type.capacity(),
                type.allocatable());
    }

    /** A node that matches no instance counts beside the instance that it really runs on, as does one that has outlived its instance. */
    private static List<SimulatedInstance> countedIn(Group pool) {
        return Lists.join(
                pool.liveInstances(),
                pool.liveInstances().stream()
                        .filter(instance -> instance.bootOutcome() == BootOutcome.UNMATCHABLE)
                        .toList());
    }

    private boolean mayAdd(NodeTemplate node, PoolSpec spec, Group pool) {
        List<SimulatedInstance> counted = countedIn(pool);
        OfferingId offering = OfferingId.of(node.labels());
        double price = simulation.cloud().nodePools().typeOf(offering).offers().stream()
                .filter(offer -> offer.zone().equals(offering.zone())
                        && offer.capacityType().equals(offering.capacityType()))
                .findFirst()
                .orElseThrow()
                .hourlyPrice();
        return counted.size() < schedules.now(pool).max()
                && cores(counted) + node.capacity().cpu() <= mostCores(spec)
                && limits.allowInCluster(1, price);
    }

    private PoolSpec specOf(Group pool) {
        return simulation.settings().get(ProviderOptions.NODE_POOLS).stream()
                .filter(spec -> spec.name().equals(pool.name()))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isOrdinary(NodeTemplate node) {
        return node.labels().has(WellKnownLabels.ARCH, "amd64")
                && !node.allocatable().has(TestGroup.GPU);
    }

    private static long mostCores(PoolSpec spec) {
        return spec.limits().has(Resources.CPU) ? spec.limits().cpu() : Long.MAX_VALUE;
    }

    private static long cores(List<SimulatedInstance> instances) {
        return instances.stream()
                .mapToLong(instance -> instance.expectedNode().capacity().cpu())
                .sum();
    }

    private static String tokenOf(SimulatedInstance instance) {
        return instance.purchase().orElseThrow().origin().token();
    }
}
