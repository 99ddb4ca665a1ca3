package dev.outrigger.engine.plan;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.Permissions;
import dev.outrigger.engine.cluster.Spend;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.method.Proposals;
import dev.outrigger.engine.method.Replacement;
import dev.outrigger.engine.method.SteeredNodes;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that one {@code decide} concludes. Nodes, pods and groups are sorted by name.
 *
 * @param commands to start now
 * @param pendingToStart pending removals of open commands, to start now
 * @param stopped started removals of open commands that may not go on, by instance ID, with why
 * @param replacements all that were proposed; those that start now are among the commands
 * @param headroomNodes the names of the nodes on which headroom is kept
 * @param notices about the cluster or the configuration as a whole
 * @param state the timers, memory and open commands to store; it holds nothing that is only to start
 * @param answers the ProvisioningRequests whose conditions are to change, with the new ones
 * @param causes one for each group that the plan grows
 * @param spend before the plan is carried out
 */
public record Plan(
        Instant now,
        Permissions permissions,
        List<Command> commands,
        List<Removal> pendingToStart,
        Map<String, List<Reason>> stopped,
        List<Replacement> replacements,
        List<GroupStatus> groups,
        List<NodeDecision> nodes,
        List<PodDecision> pods,
        Set<String> headroomNodes,
        SteeredNodes steered,
        List<Reason> notices,
        State state,
        List<RollStatus> rolls,
        List<ProvisioningRequest> answers,
        List<ScaleUpCause> causes,
        Spend spend) {

    private static final int MOST_STORED_HALTS = 5;

    static Plan of(ClusterSnapshot snapshot, Proposals proposals, Provisioner provisioner) {
        ClusterState cluster = snapshot.cluster();
        State state = proposals
                .open()
                .toStore(proposals.timersToStore())
                .withPools(cluster.memories())
                .withInterruptions(cluster.interruptionsToStore())
                .withCadence(cadence(snapshot, proposals));
        // Drains take longest, so their commands are carried out before those that only terminate an instance.
        List<Command> commands = proposals.commands().stream()
                .sorted(Comparator.comparing(
                        command -> command.removals().stream().anyMatch(removal -> removal.node() == null)))
                .toList();
        List<RollStatus> rolls = proposals.rolls().statuses();
        return new Plan(
                cluster.now(),
                cluster.permissions(),
                commands,
                proposals.open().pendingToStart(),
                proposals.open().stopped(),
                proposals.replacements(),
                proposals.provisioned().groups(),
                proposals.nodeDecisions(),
                proposals.provisioned().pods(),
                snapshot.pendingPods().headroomNodes(),
                proposals.steered(),
                Lists.join(
                        cluster.notices(),
                        proposals.provisioned().notices(),
                        rolls.stream()
                                .flatMap(roll -> roll.halts().stream())
                                .distinct()
                                .toList()),
                state,
                rolls,
                RequestAnswers.of(snapshot, proposals.provisioned().pods()),
                provisioner.causesOf(commands.stream()
                        .flatMap(command -> command.launches().stream())
                        .toList()),
                Spend.of(cluster));
    }

    /** The changes of a target to make now: growth, and cancelled capacity. */
    public List<Resize> resizes() {
        return Resize.of(commands);
    }

    public List<Resize> scaleUp() {
        return resizes().stream().filter(Resize::isGrowth).toList();
    }

    /** The launches in node pools to start now. */
    public List<Launch> poolLaunches() {
        return commands.stream()
                .flatMap(command -> command.launches().stream())
                .filter(launch -> launch.instances() != null)
                .toList();
    }

    /** The removals to start now. */
    public List<Removal> removals() {
        return Stream.concat(
                        pendingToStart.stream(),
                        commands.stream().flatMap(command -> command.startedRemovals().stream()))
                .toList();
    }

    public List<NodeDecision> nodes(NodeDecision.Verdict verdict) {
        return nodes.stream().filter(node -> node.verdict() == verdict).toList();
    }

    private static Cadence cadence(ClusterSnapshot snapshot, Proposals proposals) {
        ClusterState cluster = snapshot.cluster();
        Instant wakeAt = Collections.min(List.of(
                cluster.now().plus(Cadence.FULL_SCAN_PERIOD),
                cluster.nextRetry(),
                snapshot.pendingPods().nextChange(),
                proposals.nextChange()));
        List<String> unschedulable = cluster.objects().pods().stream()
                .filter(pod -> pod.status() == Pod.Status.UNSCHEDULABLE)
                .map(Pod::uid)
                .toList();
        String halted = cluster.halts().stream()
                .limit(MOST_STORED_HALTS)
                .map(Reason::message)
                .collect(Collectors.joining("; "));
        return new Cadence(
                cluster.now(),
                wakeAt,
                Digest.ofAll(unschedulable),
                cluster.objects().version(),
                halted.isEmpty() ? null : halted);
    }
}
