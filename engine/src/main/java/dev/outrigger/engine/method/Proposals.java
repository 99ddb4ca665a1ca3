package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.Candidates;
import dev.outrigger.engine.disruption.Cooldowns;
import dev.outrigger.engine.disruption.DisruptionBudgets;
import dev.outrigger.engine.disruption.ParallelRemovals;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.lifecycle.Rolls;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.SurgeProgress;
import dev.outrigger.engine.state.Timers;
import dev.outrigger.engine.state.Waste;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the methods propose. A removal or a replacement becomes a command only if no timer, cool-down, disruption budget or limit on parallel removals makes it wait, so no method checks those itself. Rolls are the exception: they ask the disruption budgets node by node, to size a wave.
 */
public final class Proposals {
    private final ClusterState cluster;
    private final Candidates candidates;
    private final Cooldowns cooldowns;
    private final ParallelRemovals parallel;
    private final DisruptionBudgets budgets;
    private final Rolls rolls;
    private final OpenCommands open;
    private final NodeVerdicts verdicts;
    private final List<Command> commands = new ArrayList<>();
    private final List<Replacement> replacements = new ArrayList<>();
    private Provisioner.Result provisioned =
            new Provisioner.Result(List.of(), List.of(), List.of(), List.of(), List.of(), Map.of());

    private SteeredNodes steered = SteeredNodes.NONE;
    private @Nullable Waste waste;

    public Proposals(ClusterSnapshot snapshot, Candidates candidates) {
        this.candidates = candidates;
        cluster = snapshot.cluster();
        cooldowns = new Cooldowns(cluster);
        parallel = new ParallelRemovals(cluster);
        open = new OpenCommands(cluster);
        verdicts = new NodeVerdicts(snapshot, open);
        budgets = new DisruptionBudgets(cluster);
        rolls = new Rolls(cluster);
        cluster.nodes().forEach(node -> rolls.due().of(node).forEach(due -> verdicts.note(node.name(), due.why())));
    }

    /** The commands that start now. */
    public List<Command> commands() {
        return commands;
    }

    public OpenCommands open() {
        return open;
    }

    public List<Replacement> replacements() {
        return replacements;
    }

    public Provisioner.Result provisioned() {
        return provisioned;
    }

    public Rolls rolls() {
        return rolls;
    }

    public SteeredNodes steered() {
        return steered;
    }

    public Timers timersToStore() {
        Timers timers = candidates
                .timers()
                .toStore(candidates.all())
                .withLoad(candidates.turnover().toStore())
                .withGangs(provisioned.gangs());
        return waste == null ? timers : timers.withWaste(waste);
    }

    /** A verdict for every node. Those that no method has decided stay, each with all of its reasons. */
    public List<NodeDecision> nodeDecisions() {
        return verdicts.complete(candidates.all());
    }

    /** When the next timer or cool-down runs out. */
    public Instant nextChange() {
        return Collections.min(List.of(candidates.timers().nextChange(), cooldowns.nextChange()));
    }

    NodeVerdicts verdicts() {
        return verdicts;
    }

    /** The nodes that no earlier method has decided, by name. */
    List<Candidate> undecided() {
        return candidates.all().stream().filter(verdicts::isUndecided).toList();
    }

    int nodesBeingReplaced() {
        return parallel.beingReplaced();
    }

    /** Starts a command that drains no node, and so has nothing to wait for. */
    void start(Command command) {
        commands.add(command);
        command.launches().forEach(cooldowns::note);
    }

    void remember(Waste value) {
        waste = value;
    }

    void steer(SteeredNodes nodes) {
        steered = steered.and(nodes);
    }

    DisruptionBudgets disruptionBudgets() {
        return budgets;
    }

    void provision(Provisioner.Result result) {
        provisioned = result;
        result.displaced().stream()
                .filter(pod -> pod.verdict() == PodDecision.Verdict.NO_GROUP)
                .forEach(pod -> verdicts.note(
                        Objects.requireNonNull(pod.pod().nodeName()),
                        ReasonCode.NO_PLACE_TO_MOVE_PODS.about(
                                pod.pod().key(),
                                "no node can be launched for pod " + pod.pod().key()
                                        + pod.reasons().stream()
                                                .findFirst()
                                                .map(why -> ": " + why.message())
                                                .orElse(""))));
        result.launches().forEach(launch -> start(Command.launching(CommandReason.SCALE_UP, launch, cluster.now())));
    }

    /** Removes a node once it has been proposed in every scan of its timer, and the cool-downs are over. */
    void removeWhenDue(Candidate candidate, CommandReason reason, DrainPolicy policy) {
        admit(
                        candidate,
                        reason,
                        policy,
                        List.of(),
                        timedWaits(candidate),
                        candidates.timers().dueAt(candidate))
                .ifPresent(removal -> commands.add(Command.removing(reason, removal)));
    }

    /** Removes a node with no timer and no cool-down, unless the method has {@code waits} of its own. */
    void removeNow(Candidate candidate, CommandReason reason, DrainPolicy policy, Reason why, List<Reason> waits) {
        admitNow(candidate, reason, policy, why, waits)
                .ifPresent(removal -> commands.add(Command.removing(reason, removal)));
    }

    /** As {@link #removeNow}, for a node whose removal is pending in an open command. Returns whether it starts. */
    boolean resume(Candidate candidate, CommandReason reason, DrainPolicy policy, Reason why, List<Reason> waits) {
        Optional<Removal> removal = admitNow(candidate, reason, policy, why, waits);
        removal.ifPresent(open::resume);
        return removal.isPresent();
    }

    /** Drains nodes that the cloud is taking away. Nothing makes them wait. */
    void drainInterrupted(List<Candidate> nodes, List<Launch> successors) {
        List<Removal> removals = new ArrayList<>();
        for (Candidate node : nodes) {
            Interruption interruption = Objects.requireNonNull(node.stateNode().interruption());
            Removal removal =
                    node.removal(DrainPolicy.INTERRUPTED, cluster.now()).interruptedUntil(interruption.end());
            removals.add(removal);
            commands.add(Command.removing(CommandReason.INTERRUPTED, removal));
            verdicts.record(
                    node,
                    NodeDecision.Verdict.REMOVE,
                    List.of(ReasonCode.INTERRUPTED.because(interruption.describe())),
                    cluster.now());
        }
        replacements.add(new Replacement(
                new Command(CommandReason.INTERRUPTED, cluster.now(), successors, removals, 0), List.of()));
    }

    /** Starts a wave of a roll. Its planner has checked the disruption budgets, node by node, and no cool-down holds it. */
    void startWave(List<Candidate> nodes, Command command) {
        commands.add(command);
        replacements.add(new Replacement(command, List.of()));
        nodes.forEach(node ->
                verdicts.keep(node, ReasonCode.REPLACEMENT.because(command.describeReplacement() + " starts now")));
    }

    /** Starts a command that launches first, unless it has to wait, here or for the reasons of its method. Its nodes stay for now. */
    void replaceWhenDue(List<Candidate> nodes, Command command, List<Reason> ofMethod) {
        List<Reason> waits = Stream.concat(
                        ofMethod.stream(),
                        nodes.stream()
                                .flatMap(node -> cooldowns.forReplacing(cluster.poolOf(node.stateNode())).stream()))
                .distinct()
                .toList();
        List<StateNode> all = nodes.stream().map(Candidate::stateNode).toList();
        if (waits.isEmpty()) {
            waits = budgets.against(all, command.reason()).or(() -> parallel.admitReplacement(nodes.size())).stream()
                    .toList();
        }
        if (waits.isEmpty()) {
            // Its launches start no cool-down in this scan, so that several replacements can start together.
            commands.add(command);
            all.forEach(budgets::reserve);
        }
        replacements.add(new Replacement(command, waits));
        Reason reason = ReasonCode.REPLACEMENT.because(command.describeReplacement()
                + (waits.isEmpty()
                        ? ", and starts now"
                        : ", and waits: " + waits.get(0).message()));
        nodes.forEach(node -> verdicts.keep(node, reason));
    }

    private List<Reason> timedWaits(Candidate candidate) {
        NodePool pool = cluster.poolOf(candidate.stateNode());
        List<Reason> waits = new ArrayList<>();
        candidates.timers().run(candidate).ifPresent(waits::add);
        if (pool.awaitsSetUpOf(candidate.stateNode())) {
            waits.add(ReasonCode.NODE_STARTING.because(
                    "the node may still finish its set-up, and take the pods that it was launched for"));
        }
        if (pool.spansZones() && pool.expectsNodes() && awaitsOneZoneOf(pool)) {
            waits.add(ReasonCode.ZONE_BALANCE
                    .about(
                            pool.name(),
                            "a pending pod waits for one zone of group " + pool.name()
                                    + ", and a removal would send the next launch to another")
                    .withFix(""));
        }
        // A node from a failed scale-up skips the cool-downs, because it could not run the pods if they came back.
        waits.addAll(
                pool.isFromFailedScaleUp(candidate.stateNode())
                        ? cooldowns.waitsOtherThanCooldowns(pool)
                        : candidate.empty() ? cooldowns.forEmptyNode(pool) : cooldowns.allWaits(pool));
        return waits;
    }

    /**
     * The cloud launches in its emptiest zone, so the nodes that it has put in the other zones must stay until it
     * reaches the pod's.
     */
    private boolean awaitsOneZoneOf(NodePool pool) {
        return provisioned.pods().stream()
                .anyMatch(pod -> pod.verdict() == PodDecision.Verdict.FITS_UPCOMING
                        && pool.name().equals(pod.group())
                        && pod.pod().restrictsItsNodes());
    }

    private Optional<Removal> admitNow(
            Candidate candidate, CommandReason reason, DrainPolicy policy, Reason why, List<Reason> waits) {
        List<Reason> ofPool = cooldowns.waitsOtherThanCooldowns(cluster.poolOf(candidate.stateNode()));
        return admit(candidate, reason, policy, List.of(why), Lists.join(waits, ofPool), cluster.now());
    }

    /** Gives the node its verdict, and returns its removal if that starts now. */
    private Optional<Removal> admit(
            Candidate candidate,
            CommandReason reason,
            DrainPolicy policy,
            List<Reason> why,
            List<Reason> waits,
            Instant dueAt) {
        StateNode node = candidate.stateNode();
        Removal removal = candidate
                .removal(policy, cluster.now())
                .with(SurgeProgress.NONE.waiving(cluster.workloads().surges().waivedAmong(node.pods())));
        List<Reason> all = waits.isEmpty()
                ? budgets
                        .against(List.of(node), reason)
                        .or(() -> parallel.admit(removal, candidate, cluster.poolOf(node)))
                        .stream()
                        .toList()
                : waits;
        if (!all.isEmpty()) {
            verdicts.record(candidate, NodeDecision.Verdict.UNNEEDED, all, dueAt);
            return Optional.empty();
        }
        budgets.countDrain(node);
        verdicts.record(candidate, NodeDecision.Verdict.REMOVE, why, dueAt);
        return Optional.of(removal);
    }
}
