package dev.outrigger.engine.lifecycle;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.Roll;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The pace of one pool's {@link Roll}. It starts with one node, and each node that is replaced by one that runs pods lets one more go at a time. It stops
 * while the pods that it has moved are not ready, and after new nodes that did not work.
 */
public final class PoolRoll {
    /** Pods that are not ready this long after their drain began are reported as a halt. */
    public static final Duration READY_WITHIN = Duration.ofMinutes(10);

    /** A roll with nothing to do for this long is over, and the next one starts with one node again. */
    private static final Duration MEMORY = Duration.ofHours(1);

    /** New load may take a successor by chance. And where the cloud picks the zone, it may take a launch in each to reach the right one. */
    private static final int MOST_WAVES_IN_VAIN = 3;

    private final NodePool pool;
    private final DueNodes due;
    private final Supplier<PodReadiness> readiness;
    private final Instant now;
    private final List<Command> waves;
    private final List<Reason> holds = new ArrayList<>();
    private final Map<String, Reason> unready = new TreeMap<>();
    private final Map<String, Reason> underWatch = new HashMap<>();
    private Map<String, Reason> onTrial = Map.of();
    private Roll roll;

    PoolRoll(
            NodePool pool,
            ClusterState cluster,
            DueNodes due,
            Supplier<PodReadiness> readiness,
            Map<String, Pod> failingOnNewNodes) {
        this.pool = pool;
        this.due = due;
        this.readiness = readiness;
        now = cluster.now();
        waves = cluster.stored().commands().stream()
                .filter(command -> command.reason().isRoll()
                        && command.removals().stream()
                                .anyMatch(removal -> removal.pool().equals(pool.name())))
                .toList();
        Roll stored = pool.memory().roll();
        roll = stored == null || isOver(stored) ? Roll.start(version(), now) : stored;
        boolean hasWork = !waves.isEmpty() || pool.nodes().stream().anyMatch(node -> due.isToBeReplaced(node));
        if (hasWork || !roll.readyBefore().isEmpty()) {
            review();
            update(hasWork ? roll.activeAt(now) : roll);
        } else if (stored != null && isOver(stored)) {
            pool.updateMemory(draft -> draft.roll = null);
        }
        roll.readyBefore()
                .forEach((controller, count) -> readiness
                        .get()
                        .missingFrom(controller, count)
                        .ifPresent(pod -> noteUnready(pod, roll.movedAt())));
        failingOnNewNodes.values().stream()
                .filter(pod -> newNodeOf(pod).isPresent())
                .forEach(pod -> noteUnready(pod, pod.created()));
        if (unready.isEmpty()
                && pool.nodes().stream()
                        .anyMatch(node ->
                                node.is(StateNode.Condition.READY) && node.ref().equals(roll.failingNode()))) {
            update(roll.resumed());
        }
        if (!hasWork) {
            holds.addAll(unready.values());
        }
        noteTrials();
    }

    /** Why each controller that the roll has moved, or that fails on its new nodes, is short of ready pods. */
    Map<String, Reason> unreadyWorkloads() {
        return unready;
    }

    /** The controllers that the roll's first node has moved, until its successor has shown that it runs pods. */
    Map<String, Reason> workloadsOnTrial() {
        return onTrial;
    }

    /** Whether the node must stay until it is clear whether its pods become ready. */
    Optional<Reason> againstRemoving(StateNode node) {
        return isHalted() ? Optional.empty() : Optional.ofNullable(underWatch.get(node.name()));
    }

    /** The halt is stored, because a scale-down may yet move the pod back to an old node, where it works. */
    private void noteUnready(Pod pod, Instant since) {
        Reason reason = notReady(pod, since);
        unready.putIfAbsent(pod.controllerKey(), reason);
        newNodeOf(pod)
                .filter(unused -> pool.memory().roll() != null && !pod.isTerminating())
                .ifPresent(node -> {
                    underWatch.put(node.name(), reason);
                    if (!isHalted() && !isRecent(since)) {
                        update(roll.halted(now, "pod " + pod.key() + " is not ready on " + node.name(), node.ref()));
                    }
                });
    }

    private Optional<StateNode> newNodeOf(Pod pod) {
        return pool.nodes().stream()
                .filter(node ->
                        node.name().equals(pod.nodeName()) && due.of(node).isEmpty())
                .findFirst();
    }

    private void noteTrials() {
        if (!roll.readyBefore().isEmpty() && limit() == 1) {
            Reason reason = waiting("the first node of " + pool.title() + " has moved pods of the same workloads");
            onTrial = roll.readyBefore().keySet().stream()
                    .collect(Collectors.toMap(controller -> controller, unused -> reason));
        }
    }

    public boolean isHalted() {
        return roll.isHaltedAt(now);
    }

    /** Why no drain may begin. */
    public List<Reason> againstDraining() {
        Backoff halt = roll.halt();
        if (halt != null && isHalted()) {
            return List.of(ReasonCode.ROLL_HALTED.about(
                    pool.name(),
                    "no node of " + pool.title() + " is replaced before " + halt.until() + ": " + halt.message()));
        }
        return unready.values().stream().limit(1).toList();
    }

    /** Why no wave may begin. */
    public List<Reason> againstNextWave() {
        List<Reason> reasons = new ArrayList<>(againstDraining());
        if (waves.stream().anyMatch(wave -> !wave.pendingRemovals().isEmpty()) || pool.expectsNodes()) {
            reasons.add(waiting(pool.title() + " has nodes on their way"));
        } else if (room() <= 0) {
            reasons.add(waiting(pool.title() + " replaces " + Words.count(limit(), "node")
                    + " at a time, until more of its new nodes run pods"));
        }
        pool.failedScaleUpReason().ifPresent(reasons::add);
        return reasons;
    }

    /** How many more nodes the next wave may take. A drain that only waits for its deadline shows nothing more about the new nodes. */
    public int room() {
        return limit()
                - (int) waves.stream()
                        .flatMap(wave -> wave.removals().stream())
                        .filter(removal -> removal.policy().deadline() == null || isRecent(removal.since()))
                        .count();
    }

    /** Whether the wave began under the pool's present template version. */
    public boolean includes(Command wave) {
        return !wave.since().isBefore(roll.since());
    }

    /** Whether new nodes have shown that they run pods, so that pods may be steered to them. */
    public boolean isProven() {
        return limit() > 1 && (againstDraining().isEmpty() || isRecent(roll.movedAt()));
    }

    public boolean hasMovedPodsLately() {
        return !waves.isEmpty() || isRecent(roll.movedAt());
    }

    public void drainBegins(StateNode node) {
        update(roll.moving(readiness.get().ofControllersIn(node.pods()), now));
        noteTrials();
    }

    public void halt(String why) {
        update(roll.halted(now, why, null));
    }

    public void waveWasInVain(String why) {
        update(roll.afterWaveInVain());
        if (roll.wavesInVain()
                >= Math.max(
                        roll.halt() == null ? MOST_WAVES_IN_VAIN : 1,
                        pool.offerings().size())) {
            halt(Words.count(roll.wavesInVain(), "launch") + " in a row let no node go: " + why);
        }
    }

    /** Notes for the report why a node that is due stays. */
    public void heldBy(List<Reason> reasons) {
        holds.addAll(reasons);
    }

    Optional<RollStatus> status() {
        Map<CommandReason, Long> counts = pool.nodes().stream()
                .flatMap(node -> due.of(node).stream())
                .collect(Collectors.groupingBy(Due::reason, Collectors.counting()));
        int nodesDue = (int)
                pool.nodes().stream().filter(node -> !due.of(node).isEmpty()).count();
        Function<CommandReason, Integer> count =
                reason -> counts.getOrDefault(reason, 0L).intValue();
        return nodesDue == 0 && holds.isEmpty()
                ? Optional.empty()
                : Optional.of(new RollStatus(
                        pool.name(),
                        nodesDue,
                        count.apply(CommandReason.DRIFTED),
                        count.apply(CommandReason.EXPIRED),
                        count.apply(CommandReason.FAULTY),
                        count.apply(CommandReason.INTERRUPTION_EXPECTED),
                        inProgress(),
                        roll.replaced(),
                        holds));
    }

    private int inProgress() {
        return waves.stream().mapToInt(wave -> wave.removals().size()).sum();
    }

    private int limit() {
        return roll.halt() != null
                ? 1
                : 1
                        + (int) Math.min(
                                roll.replaced(), workingNodesSince(roll.since()).count());
    }

    private void review() {
        Set<String> moving = pool.nodes().stream()
                .filter(node -> node.removal() != null)
                .flatMap(node -> node.pods().stream())
                .map(Pod::controllerKey)
                .collect(Collectors.toSet());
        Map<String, Integer> readyBefore = roll.readyBefore();
        // A pod may turn ready and crash a little later, so a controller that has recovered is watched for a while.
        boolean movedLately = isRecent(roll.movedAt()) && !roll.watchesMany();
        roll = roll.stillWatching(controller -> movedLately
                || moving.contains(controller)
                || readiness
                        .get()
                        .missingFrom(controller, readyBefore.getOrDefault(controller, 0))
                        .isPresent());
        Backoff halt = roll.halt();
        Instant judgedUntil = halt == null ? roll.since() : halt.lastFailure();
        if (halt != null
                && workingNodesSince(judgedUntil)
                        .anyMatch(node -> now.isAfter(node.node().created().plus(DueNodes.EARLY_FAILURE_PERIOD)))) {
            roll = roll.resumed();
        } else if (!isHalted()) {
            pool.nodes().stream()
                    .filter(node -> node.is(StateNode.Condition.READY))
                    .flatMap(node -> due
                            .defectOf(node, judgedUntil)
                            .map(defect -> "new node " + node.name() + " already needs replacing: " + defect.message())
                            .stream())
                    .findFirst()
                    .ifPresent(this::halt);
        }
    }

    private Stream<StateNode> workingNodesSince(Instant time) {
        return pool.nodes().stream()
                .filter(node -> node.is(StateNode.Condition.READY)
                        && node.node().created().isAfter(time)
                        && due.of(node).isEmpty()
                        && !due.hasProblem(node)
                        && node.pods().stream()
                                .anyMatch(pod -> pod.status() == Pod.Status.READY && !pod.belongsToNode()));
    }

    /** A node pool's requirements change no template, but they do change which nodes are out of date. */
    private String version() {
        String template = pool.group().templateVersion();
        return pool.isNodeGroup()
                ? template
                : Digest.of(template + pool.catalog().spec().requirements());
    }

    private boolean isOver(Roll stored) {
        Backoff halt = stored.halt();
        return !stored.templateVersion().equals(version())
                || stored.activeAt().isAfter(now.plus(Cadence.LONGEST_GAP))
                || (now.isAfter(stored.activeAt().plus(MEMORY))
                        && stored.readyBefore().isEmpty()
                        && (halt == null || now.isAfter(halt.until().plus(MEMORY))));
    }

    private Reason notReady(Pod pod, Instant since) {
        String where = pod.nodeName() == null ? " is pending" : " is not ready on " + pod.nodeName();
        return isRecent(since) || pod.isTerminating()
                ? waiting("the roll of " + pool.title() + " waits for pods: " + pod.key() + where)
                : ReasonCode.ROLL_HALTED
                        .about(
                                pod.key(),
                                "no more nodes of " + pool.title()
                                        + " are replaced, and no other pod of its workload is moved, while " + pod.key()
                                        + where)
                        .withFix("Fix the pod, or fix or revert the image or launch template.");
    }

    /** Whether pods that were moved at that time may still be starting. */
    private boolean isRecent(Instant time) {
        return now.isBefore(time.plus(READY_WITHIN));
    }

    private Reason waiting(String why) {
        return ReasonCode.ROLL_WAITING.about(pool.name(), why);
    }

    private void update(Roll next) {
        roll = next;
        pool.updateMemory(draft -> draft.roll = next);
    }
}
