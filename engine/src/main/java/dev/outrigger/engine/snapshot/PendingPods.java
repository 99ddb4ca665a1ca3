package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.Workloads;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.SchedulingGroup;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.PodSizes;
import dev.outrigger.engine.scheduling.ReadyNodes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pending pods, grouped, in the order in which they are placed. */
public final class PendingPods {
    /**
     * Highest priority first, as in the scheduler. Then constrained pods, because the others can fill any gaps that
     * remain.
     */
    private static final Comparator<PodGroup> ORDER = Comparator.comparingInt(PodGroup::priority)
            .reversed()
            .thenComparing(podGroup -> !podGroup.constraints().isConstrained());

    /** A preempted pod that is still there this long after its grace period is not going to free its capacity. */
    private static final Duration STUCK_AFTER = Duration.ofMinutes(5);

    private record GroupKey(
            PodConstraints constraints,
            int priority,
            boolean triggersScaleUp,
            @Nullable SchedulingGroup gang) {}

    private final Placement placement;
    private final Workloads workloads;
    private final RequestedPods requested;
    private final List<Gang> gangs = new ArrayList<>();
    private final Set<PodGroup> inGangs = new HashSet<>();
    private final List<PodInfo> nominees = new ArrayList<>();
    private final Map<String, Reason> preemptions = new HashMap<>();
    private final List<PodGroup> eligible = new ArrayList<>();
    /** Pods that trigger no scale-up. They still take capacity, because the scheduler may bind them at any moment. */
    private final List<PodGroup> ineligible = new ArrayList<>();

    private final List<PodDecision> decided = new ArrayList<>();
    private final Map<PodInfo, List<Reason>> ineligibleReasons = new HashMap<>();
    private Instant nextChange = Instant.MAX;

    PendingPods(ClusterState clusterState, Placement placement, Function<StateNode, NodeInfo> nodeInfos) {
        this.placement = placement;
        workloads = clusterState.workloads();
        requested = new RequestedPods(clusterState.requests(), placement);
        Map<String, StateNode> nodes = clusterState.nodes().stream()
                .collect(Collectors.toMap(StateNode::name, node -> node, (first, repeat) -> first));
        Map<GroupKey, PodGroup> podGroups = new LinkedHashMap<>();
        for (Pod pod : clusterState.objects().pods()) {
            if (pod.nodeName() != null || pod.isFinished() || pod.isTerminating()) {
                continue;
            }
            List<Reason> reasons = Eligibility.reasonsAgainst(pod, clusterState);
            StateNode nominated = pod.nominatedNode() == null ? null : nodes.get(pod.nominatedNode());
            if (nominated != null
                    && nominated.is(StateNode.Condition.READY)
                    && !waitsForStuckPod(pod, nodeInfos.apply(nominated), clusterState.now())) {
                PodInfo nominee = placement.podInfo(pod);
                nominees.add(nominee);
                placement.addBound(nominee, nodeInfos.apply(nominated));
                decided.add(new PodDecision(
                        pod,
                        PodDecision.Verdict.FITS_EXISTING,
                        nominated.pool(),
                        nominated.name(),
                        List.of(ReasonCode.NOMINATED.about(
                                nominated.name(), "the scheduler is making room for it on " + nominated.name()))));
            } else if (Eligibility.needsNoCapacity(pod, clusterState.settings())) {
                decided.add(new PodDecision(pod, PodDecision.Verdict.IGNORED, null, null, reasons));
            } else {
                PodInfo podInfo = placement.podInfo(pod);
                podGroups
                        .computeIfAbsent(
                                new GroupKey(
                                        podInfo.constraints(),
                                        pod.shape().priority(),
                                        reasons.isEmpty(),
                                        workloads.gangOf(pod).orElse(null)),
                                unused -> new PodGroup())
                        .add(podInfo);
                if (!reasons.isEmpty()) {
                    ineligibleReasons.put(podInfo, reasons);
                }
                Eligibility.delayedUntil(pod, clusterState.settings(), clusterState.now())
                        .filter(nextChange::isAfter)
                        .ifPresent(time -> nextChange = time);
            }
        }
        podGroups.forEach((key, podGroup) -> (key.triggersScaleUp() ? eligible : ineligible).add(podGroup));
        PodSizes sizes = new PodSizes(
                eligible.stream().flatMap(podGroup -> podGroup.pods().stream()).toList());
        eligible.sort(ORDER.thenComparing(PodGroup::constraints, sizes.largestFirst()));
        findGangs(clusterState.objects().pods());
        requested.toLaunchFor().forEach(gang -> {
            gangs.add(gang);
            eligible.addAll(gang.members());
        });
        gangs.forEach(gang -> inGangs.addAll(gang.members()));
        eligible.addAll(HeadroomPods.of(clusterState, placement));
    }

    private void findGangs(List<Pod> all) {
        Map<SchedulingGroup, List<PodGroup>> members = new LinkedHashMap<>();
        eligible.forEach(podGroup -> workloads
                .gangOf(podGroup.sample().pod())
                .ifPresent(gang -> members.computeIfAbsent(gang, unused -> new ArrayList<>())
                        .add(podGroup)));
        Map<SchedulingGroup, Long> bound = (members.isEmpty() ? List.<Pod>of() : all)
                .stream()
                        .filter(pod -> (pod.nodeName() != null || pod.nominatedNode() != null)
                                && !pod.isFinished()
                                && !pod.isTerminating())
                        .flatMap(pod -> workloads.gangOf(pod).stream())
                        .collect(Collectors.groupingBy(gang -> gang, Collectors.counting()));
        members.forEach((gang, pending) -> gangs.add(new Gang(
                "PodGroup " + gang.namespace() + "/" + gang.name(),
                pending,
                gang.minCount() - bound.getOrDefault(gang, 0L).intValue())));
    }

    /** The gangs that nodes may be launched for, in order of priority. */
    public List<Gang> gangs() {
        return gangs;
    }

    public boolean isInAGang(PodGroup podGroup) {
        return inGangs.contains(podGroup);
    }

    public RequestedPods requested() {
        return requested;
    }

    /** Gives the pods that fit no ready node the places of those that the scheduler will preempt for them. The victims that come back need places instead. */
    void preempt(Preemption preemption) {
        List<PodInfo> victims = new ArrayList<>();
        nominees.forEach(nominee -> victims.addAll(preemption.forNominated(nominee)));
        for (PodGroup podGroup : eligible) {
            while (podGroup.isWaiting() && !isInAGang(podGroup)) {
                PodInfo pod = podGroup.next();
                List<PodInfo> taken = preemption.forPending(pod);
                if (taken.isEmpty()) {
                    break;
                }
                victims.addAll(taken);
                preemptions.put(
                        pod.pod().key(),
                        ReasonCode.PREEMPTS.because("the scheduler will preempt " + Words.count(taken.size(), "pod")
                                + " of lower priority for it, such as "
                                + taken.get(0).pod().key()));
                while (podGroup.isWaiting() && placement.fits(podGroup.next(), Objects.requireNonNull(pod.node()))) {
                    placement.addBound(podGroup.next(), pod.node());
                }
            }
        }
        if (!victims.isEmpty()) {
            placement.readyNodes().forgetFullNodes();
            // A pod that loses its nomination is planned for once the scheduler has cleared that.
            addDisplaced(victims.stream()
                    .filter(victim -> victim.pod().nodeName() != null
                            && workloads.needsPlace(victim.pod())
                            && !placement.readyNodes().assume(victim))
                    .toList());
        }
    }

    public Optional<Reason> preemptionBy(Pod pod) {
        return preemptions.isEmpty() ? Optional.empty() : Optional.ofNullable(preemptions.get(pod.key()));
    }

    /** The scheduler keeps a nomination for as long as a victim is terminating, even if that is for ever. */
    private boolean waitsForStuckPod(Pod pod, NodeInfo node, Instant now) {
        Map<Boolean, List<PodInfo>> terminating = node.pods().stream()
                .filter(other -> other.pod().isTerminating())
                .collect(Collectors.partitioningBy(
                        other -> Objects.requireNonNull(other.pod().deletionTime())
                                .plus(STUCK_AFTER)
                                .isBefore(now)));
        return !terminating.getOrDefault(true, List.of()).isEmpty()
                && placement.undoLog().dryRun(() -> {
                    terminating.getOrDefault(false, List.of()).forEach(placement::unassign);
                    return !placement.fits(placement.podInfo(pod), node);
                });
    }

    /** Places the pods on ready nodes, starting with the pods that match the fewest nodes. */
    public void placeOnReadyNodes() {
        ReadyNodes ready = placement.readyNodes();
        Map<PodGroup, Integer> choices = new HashMap<>();
        List<PodGroup> all = Stream.concat(ineligible.stream(), eligible.stream())
                .filter(podGroup ->
                        podGroup.isWaiting() && !podGroup.sample().pod().isRequested())
                .collect(Collectors.toCollection(ArrayList::new));
        all.forEach(podGroup -> choices.put(podGroup, ready.choices(podGroup.sample())));
        all.sort(ORDER.thenComparing(podGroup -> choices.getOrDefault(podGroup, 0)));
        PodGroup.assumeAll(all, ready::assume);
        // The scheduler binds these pods long before a new node can change the topology domains, so they count as bound
        // and their constraints are not checked again.
        all.stream()
                .flatMap(podGroup -> podGroup.pods().stream())
                .filter(PodInfo::isAssumed)
                .forEach(podInfo -> placement.addBound(podInfo, Objects.requireNonNull(podInfo.node())));
        requested.placeOnReadyNodes();
    }

    /** Adds the pods of nodes that are going away, which fit no ready node, so that they get nodes as if they were pending already. */
    void addDisplaced(List<PodInfo> stranded) {
        Map<GroupKey, PodGroup> alike = new LinkedHashMap<>();
        for (PodInfo podInfo : stranded) {
            Pod pod = podInfo.pod();
            if (pod.controller() != null && workloads.unmodelled(pod).isEmpty()) {
                alike.computeIfAbsent(
                                new GroupKey(podInfo.constraints(), pod.shape().priority(), true, null),
                                unused -> new PodGroup())
                        .add(podInfo);
            }
        }
        int real = (int) eligible.stream()
                .filter(podGroup -> !podGroup.sample().pod().isPlaceholder())
                .count();
        eligible.addAll(real, alike.values());
        eligible.subList(0, real + alike.size()).sort(ORDER);
    }

    /** A pending pod of the {@code wanted} ones that is still unplaced and would fit this node. One node may be of no use to a gang, so its pods do not count. */
    public Optional<Pod> waitingFor(NodeInfo node, Predicate<Pod> wanted) {
        return eligible.stream()
                .filter(podGroup -> podGroup.isWaiting() && !isInAGang(podGroup))
                .map(PodGroup::next)
                .filter(podInfo -> wanted.test(podInfo.pod()) && placement.fits(podInfo, node))
                .map(PodInfo::pod)
                .findFirst();
    }

    /** The nodes on which headroom pods have been placed so far. */
    public Set<String> headroomNodes() {
        return eligible.stream()
                .filter(podGroup -> podGroup.sample().pod().isPlaceholder())
                .flatMap(podGroup -> podGroup.pods().stream())
                .map(PodInfo::node)
                .filter(Objects::nonNull)
                .map(node -> node.spec().nodeName())
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** When the next pod's scale-up delay ends. */
    public Instant nextChange() {
        return nextChange;
    }

    public List<PodGroup> podGroups() {
        return eligible;
    }

    /** The decisions for pods that trigger no scale-up. */
    public List<PodDecision> ignored() {
        return Stream.concat(
                        decided.stream(),
                        ineligible.stream()
                                .flatMap(podGroup -> podGroup.pods().stream())
                                .map(podInfo -> new PodDecision(
                                        podInfo.pod(),
                                        PodDecision.Verdict.IGNORED,
                                        null,
                                        null,
                                        ineligibleReasons.getOrDefault(podInfo, List.of()))))
                .toList();
    }
}
