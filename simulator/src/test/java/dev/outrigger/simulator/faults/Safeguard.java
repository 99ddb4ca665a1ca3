package dev.outrigger.simulator.faults;

import static dev.outrigger.simulator.faults.Interceptor.editGroups;
import static dev.outrigger.simulator.faults.Interceptor.on;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.ExpanderName;
import dev.outrigger.engine.config.LifecycleOptions;
import dev.outrigger.engine.config.Option;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Timers;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.SimulatedPod;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One of the scan's safeguards, and a way to disable it without changing the engine.
 *
 * @param protects the invariant that is violated without the safeguard
 * @param against the faults that the safeguard defends against
 * @param removal wraps the ports of one invocation to disable the safeguard; null if a setting disables it
 * @param settings changes the scan's settings; the invariants are still checked against the seed's settings
 * @param world where it matters
 */
record Safeguard(
        String name,
        Invariant protects,
        List<Fault> against,
        @Nullable Function<Simulation, Interceptor> removal,
        UnaryOperator<Settings> settings,
        World world) {

    static final List<Safeguard> ALL = List.of(
            of(
                    "reading the pods again after the taint",
                    Invariant.NO_PROTECTED_POD_DIES,
                    simulation -> podsFromTheFirstRead(),
                    Fault.RACE,
                    Fault.STALE_READ),
            of(
                    "the resourceVersion guard",
                    Invariant.OTHERS_MARKS_STAY,
                    Safeguard::patchWithoutVersionCheck,
                    Fault.RACE),
            of(
                    "sending a terminate only once",
                    Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS,
                    simulation -> unprotected(on(Call.Kind.TERMINATE, Safeguard::retry)),
                    Fault.RESPONSE_LOST),
            of(
                    "the consistency delay after an unknown outcome",
                    Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS,
                    simulation -> unprotected(editState(Safeguard::withCallsLongAgo)),
                    Fault.APPLIED_LATE),
            of(
                    "telling an unknown outcome from a refusal",
                    Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS,
                    simulation -> unprotected(on(Call.Kind.TERMINATE, Safeguard::treatUnknownAsRefusal)),
                    Fault.APPLIED_LATE),
            of("respecting PodDisruptionBudgets", Invariant.NO_BUDGET_IS_OVERDRAWN, Safeguard::ignorePdbs),
            of(
                    "the mark on the node",
                    Invariant.NO_TAINT_IS_LEFT,
                    simulation -> editNodes(Safeguard::unmarked),
                    Fault.STORE_LOST),
            of("restarting timers after a gap", Invariant.NO_NODE_GOES_EARLY, Safeguard::hideGaps, Fault.OUTAGE),
            of(
                    "counting starting nodes as capacity",
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    simulation -> editNodes(Safeguard::longUnready)),
            of("the group's bounds", Invariant.NO_BOUND_IS_PASSED, simulation -> editGroups(Safeguard::unbounded)),
            of("the groups' prices", Invariant.NO_BOUND_IS_PASSED, simulation -> editGroups(Safeguard::almostFree)),
            of(
                    "waiting for a replacement's nodes",
                    Invariant.NO_NODE_GOES_EARLY,
                    simulation -> editNodes(
                            node -> simulation.store().state().replacements().isEmpty() ? node : readyAtOnce(node))),
            of(
                    "replacing a single replica first",
                    Invariant.NO_SINGLE_REPLICA_GOES_DOWN,
                    simulation -> hide(Deployment.class)),
            of(
                    "storing the timers",
                    Invariant.EVERY_UNNEEDED_NODE_GOES,
                    simulation -> editState(state -> state.withTimers(Timers.NONE))),
            of(
                    "ending a back-off",
                    Invariant.EVERY_POD_THAT_CAN_RUN_DOES,
                    Safeguard::backOffForEver,
                    Fault.NO_CAPACITY),
            of(
                    "scale-in protection",
                    Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS,
                    simulation -> unprotected(Call::send),
                    Fault.RACE),
            of(
                    "keeping the zones even",
                    Invariant.ZONES_STAY_EVEN,
                    simulation -> editGroups(
                            group -> group.toBuilder().rebalancesZones(false).build())),
            of(
                    "checking that new nodes take their pods",
                    Invariant.NO_MONEY_IS_WASTED,
                    simulation -> editPools(memory -> memory.claim = null),
                    Fault.USELESS_NODES),
            of(
                    "the back-off after a failed launch",
                    Invariant.FAILED_LAUNCHES_BACK_OFF,
                    simulation -> editPools(memory -> memory.backoff = null),
                    Fault.NO_CAPACITY),
            of(
                    "checking that evicted pods fit elsewhere",
                    Invariant.EVICTED_PODS_HAVE_ROOM,
                    simulation -> editPods(Safeguard::fittingAnywhere)),
            inPools(
                    "waiting for the listing after a lost state",
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    simulation -> on(Call.Kind.CHECK_EARLIER_LAUNCHES, call -> false),
                    Fault.STORE_LOST,
                    Fault.LATE_LISTING),
            inPools(
                    "storing a launch before its call",
                    Invariant.EVERY_LAUNCH_IS_STORED_FIRST,
                    simulation -> on(
                            Call.Kind.SAVE,
                            call -> call.with(0, withoutCalls(call.argument(State.class)))
                                    .send())),
            inPools(
                    "counting an unanswered launch",
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    simulation -> editState(Safeguard::withoutCalls),
                    Fault.RESPONSE_LOST,
                    Fault.LATE_LISTING),
            inPools(
                    "remembering instances that no listing shows yet",
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    simulation -> editPools(memory -> memory.launches = null),
                    Fault.LATE_LISTING),
            inPools(
                    "checking that a pool's new nodes take their pods",
                    Invariant.NO_MONEY_IS_WASTED,
                    simulation -> editPools(memory -> memory.claim = memory.launches == null ? memory.claim : null),
                    Fault.USELESS_NODES),
            inPools(
                    "finding instances by their tags",
                    Invariant.EVERY_UNNEEDED_NODE_GOES,
                    simulation ->
                            on(Call.Kind.LIST_INSTANCES, call -> registeredOnly((List<?>) call.send(), simulation)),
                    Fault.BAD_INSTANCES),
            inLifecycle("the disruption budgets", Invariant.DISRUPTION_BUDGETS_HOLD, Fault.NEW_VERSION)
                    .under(LifecycleOptions.DISRUPTION_BUDGETS, List.of(Map.of("nodes", "100%"))),
            inLifecycle("replacing drifted nodes", Invariant.EVERY_ROLL_ENDS, Fault.NEW_VERSION)
                    .under(LifecycleOptions.REPLACE_DRIFTED_NODES, false),
            inLifecycle("draining an interrupted node", Invariant.EVERY_WARNING_IS_ACTED_ON, Fault.SPOT_STORM)
                    .under(ScaleDownOptions.ENABLED, false),
            under(
                    "the expander",
                    Invariant.NO_GROUP_IS_PLAINLY_WORSE,
                    ScaleUpOptions.EXPANDER,
                    List.of(ExpanderName.RANDOM)),
            under(
                    "the cool-down after growth",
                    Invariant.COOL_DOWNS_HOLD,
                    ScaleDownOptions.DELAY_AFTER_ADD,
                    Duration.ZERO),
            under(
                    "the limit on parallel drains",
                    Invariant.PARALLELISM_HOLDS,
                    ScaleDownOptions.MAX_DRAIN_PARALLELISM,
                    1000),
            under("consolidation", Invariant.EVERY_PLAIN_SAVING_IS_MADE, SavingOptions.CONSOLIDATION, false));

    /** Whether disabling the safeguard changes anything under these settings. */
    boolean mattersUnder(Settings given) {
        return removal != null || !settings.apply(given).equals(given);
    }

    @Override
    public String toString() {
        return name;
    }

    private static Safeguard of(
            String name, Invariant protects, Function<Simulation, Interceptor> removal, Fault... against) {
        return new Safeguard(name, protects, List.of(against), removal, UnaryOperator.identity(), World.NODE_GROUPS);
    }

    private static Safeguard inPools(
            String name, Invariant protects, Function<Simulation, Interceptor> removal, Fault... against) {
        return new Safeguard(name, protects, List.of(against), removal, UnaryOperator.identity(), World.NODE_POOLS);
    }

    private static Safeguard inLifecycle(String name, Invariant protects, Fault... against) {
        return new Safeguard(name, protects, List.of(against), null, UnaryOperator.identity(), World.LIFECYCLE);
    }

    private <T> Safeguard under(Option<T> option, Object written) {
        return new Safeguard(
                name,
                protects,
                against,
                removal,
                given -> given.with(option, option.type().parse(written)),
                world);
    }

    private static <T> Safeguard under(String name, Invariant protects, Option<T> option, T value) {
        return new Safeguard(
                name,
                protects,
                List.of(),
                null,
                settings -> settings.get(option).equals(value) ? settings : settings.with(option, value),
                World.NODE_GROUPS);
    }

    private static Interceptor editPools(Consumer<PoolMemory.Draft> edit) {
        return editState(state -> {
            State edited = state;
            for (String group : state.pools().keySet()) {
                edited = edited.editPool(group, edit);
            }
            return edited;
        });
    }

    static Interceptor editState(UnaryOperator<State> edit) {
        return on(Call.Kind.LOAD, call -> {
            StateStore.Stored stored = (StateStore.Stored) call.send();
            return new StateStore.Stored(edit.apply(stored.state()), stored.version());
        });
    }

    private static State withoutCalls(State state) {
        State without = state;
        for (Launch launch : state.openCalls()) {
            without = without.withoutCall(launch);
        }
        return without;
    }

    private static List<?> registeredOnly(List<?> instances, Simulation simulation) {
        return instances.stream()
                .filter(instance -> simulation.cluster().nodes().stream()
                        .map(SimulatedNode::view)
                        .anyMatch(((Instance) instance)::runs))
                .toList();
    }

    private static NodeGroup unbounded(NodeGroup group) {
        return NodeGroup.builder(group.name(), 0, 100, group.target())
                .instances(group.instances())
                .zones(group.zones())
                .template(group.template())
                .rebalancesZones(group.rebalancesZones())
                .build();
    }

    private static NodeGroup almostFree(NodeGroup group) {
        return group.toBuilder().hourlyPrice(0.001).build();
    }

    /** Also disables scale-in protection, which would mask the missing safeguard. */
    static Interceptor unprotected(Interceptor removal) {
        Interceptor hidden =
                editGroups(group -> group.toBuilder().unprotected(List.of()).build());
        return call -> removal.intercept(new Call(
                call.kind(), call.arguments(), sent -> hidden.intercept(new Call(call.kind(), sent, call.service()))));
    }

    /**
     * Hides a bound pod's node selector, anti-affinity and volumes, so that it seems to fit on any node with capacity.
     */
    private static Pod fittingAnywhere(Pod pod) {
        return pod.nodeName() == null
                ? pod
                : new Pod(
                        pod.namespace(),
                        pod.name(),
                        pod.uid(),
                        pod.created(),
                        pod.labels(),
                        pod.shape().toBuilder()
                                .nodeSelector(Labels.NONE)
                                .antiAffinity(List.of())
                                .build(),
                        List.of(),
                        pod.controller(),
                        pod.nodeName(),
                        null,
                        pod.status(),
                        pod.deletionTime());
    }

    static Interceptor saveWithoutVersionCheck(Simulation simulation) {
        return on(Call.Kind.SAVE, call -> {
            Object response = call.send();
            return response.equals(Optional.empty())
                    ? call.with(
                                    1,
                                    simulation
                                            .store()
                                            .load(call.argument(Deadline.class))
                                            .version())
                            .send()
                    : response;
        });
    }

    private static Interceptor patchWithoutVersionCheck(Simulation simulation) {
        return on(Call.Kind.EDIT, call -> {
            Object response = call.send();
            return response instanceof Outcome.Refused
                    ? simulation
                            .ports()
                            .cluster()
                            .node(call.subject(), call.argument(Deadline.class))
                            .map(now -> call.with(0, now).send())
                            .orElse(response)
                    : response;
        });
    }

    static Interceptor groupsFromTheListing() {
        Map<String, NodeGroup> listed = new HashMap<>();
        return call -> {
            Object response = call.is(Call.Kind.READ_GROUP) ? listed.get(call.subject()) : call.send();
            if (response instanceof GroupListing listing) {
                listing.groups().forEach(group -> listed.put(group.name(), group));
            }
            return response;
        };
    }

    private static Interceptor podsFromTheFirstRead() {
        List<Pod> seen = new ArrayList<>();
        return call -> {
            if (call.is(Call.Kind.READ_PODS)) {
                return seen.stream()
                        .filter(pod -> call.subject().equals(pod.nodeName()))
                        .toList();
            }
            Object response = call.send();
            if (response instanceof Cluster cluster) {
                seen.addAll(cluster.pods());
            }
            return response;
        };
    }

    private static Object retry(Call call) {
        Object response = call.send();
        return response instanceof Outcome.Unknown ? call.send() : response;
    }

    private static Object treatUnknownAsRefusal(Call call) {
        Object response = call.send();
        return response instanceof Outcome.Unknown unknown ? new Outcome.Refused(unknown.message(), true) : response;
    }

    private static State withCallsLongAgo(State state) {
        State backdated = state;
        for (Removal removal : state.removals()) {
            if (removal.phase() == Removal.Phase.TERMINATING) {
                backdated = backdated.withRemoval(
                        removal.enter(removal.phase(), removal.since().minus(Duration.ofMinutes(5))));
            }
        }
        return backdated;
    }

    /** Hides all PDBs from the scan, and the pods that they block from the drain. */
    private static Interceptor ignorePdbs(Simulation simulation) {
        return call -> {
            Object response = call.send();
            if (call.is(Call.Kind.READ_PODS)) {
                return simulation.cluster().node(call.subject()).stream()
                        .flatMap(node -> node.pods().stream())
                        .filter(pod -> pod.workload()
                                .pdb()
                                .filter(pdb -> pdb.disruptionsAllowed() == 0)
                                .isEmpty())
                        .map(SimulatedPod::view)
                        .toList();
            }
            return without(PodDisruptionBudget.class, response);
        };
    }

    private static Interceptor hide(Class<? extends ClusterObject> kind) {
        return call -> without(kind, call.send());
    }

    private static Object without(Class<? extends ClusterObject> kind, Object response) {
        return response instanceof Cluster cluster
                ? new Cluster(
                        cluster.objects().stream()
                                .filter(object -> !kind.isInstance(object))
                                .toList(),
                        cluster.gaps(),
                        cluster.version())
                : response;
    }

    private static Interceptor editNodes(UnaryOperator<Node> edit) {
        return editObjects(Node.class, edit);
    }

    private static Interceptor editPods(UnaryOperator<Pod> edit) {
        return editObjects(Pod.class, edit);
    }

    private static <T extends ClusterObject> Interceptor editObjects(Class<T> kind, UnaryOperator<T> edit) {
        return on(Call.Kind.READ_CLUSTER, call -> {
            Cluster cluster = (Cluster) call.send();
            return new Cluster(
                    cluster.objects().stream()
                            .map(object -> kind.isInstance(object) ? edit.apply(kind.cast(object)) : object)
                            .toList(),
                    cluster.gaps(),
                    cluster.version());
        });
    }

    private static Node unmarked(Node node) {
        return new NodeEdit(
                        node.taints(), node.cordoned(), Labels.NONE, List.of(), Labels.NONE, List.of(Annotations.MARK))
                .applyTo(node);
    }

    private static Node longUnready(Node node) {
        return node.ready() ? node : changed(node, Instant.EPOCH, node.taints(), false);
    }

    private static Node readyAtOnce(Node node) {
        List<Taint> taints = node.taints().stream()
                .filter(taint -> !taint.key().equals(WellKnownTaints.NOT_READY))
                .toList();
        return changed(node, node.created(), taints, true);
    }

    private static Node changed(Node node, Instant created, List<Taint> taints, boolean ready) {
        return new Node(
                node.name(),
                node.uid(),
                created,
                node.providerId(),
                node.labels(),
                node.annotations(),
                taints,
                node.cordoned(),
                node.capacity(),
                node.allocatable(),
                ready,
                node.readinessSince(),
                false,
                List.of());
    }

    private static Interceptor hideGaps(Simulation simulation) {
        return editState(state -> {
            Cadence cadence = state.cadence();
            return state.withCadence(new Cadence(
                    simulation.timeline().now().minusSeconds(1),
                    cadence.wakeAt(),
                    cadence.pendingDigest(),
                    cadence.clusterVersion(),
                    null));
        });
    }

    private static Interceptor backOffForEver(Simulation simulation) {
        Duration wait = Duration.ofMinutes(2);
        return editPools(memory -> memory.backoff = memory.backoff == null
                ? null
                : Backoff.after(null, simulation.timeline().now(), wait, wait, "for ever"));
    }
}
