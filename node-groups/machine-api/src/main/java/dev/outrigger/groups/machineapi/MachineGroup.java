package dev.outrigger.groups.machineapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.LaunchFailure;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.NodeTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A MachineDeployment, MachineSet or MachinePool, with its Machines and related objects.
 *
 * @param sets the MachineSets of a MachineDeployment
 * @param cluster its Cluster object, or a {@code MissingNode}
 * @param clusterFailure why its Cluster object could not be read; empty if it could
 * @param readAt when it was read
 */
record MachineGroup(
        Scalable scalable,
        Bounds bounds,
        List<Scalable> sets,
        List<Machine> machines,
        JsonNode cluster,
        String clusterFailure,
        NodeMatcher nodeMatcher,
        Instant readAt) {
    /**
     * Under {@code deletePolicy: Oldest}, a Machine's delete priority rounds to that of a marked one at about 374 days.
     */
    private static final Duration TOP_PRIORITY_AGE = Duration.ofDays(365);

    /** For this long after setting a mark, an invocation may still lower replicas. */
    static final Duration MAX_INVOCATION_TIME = Duration.ofMinutes(15);

    /** The Machines that are not being deleted. */
    List<Machine> live() {
        return machines.stream().filter(machine -> !machine.deleting()).toList();
    }

    List<Machine> marked() {
        return live().stream().filter(Machine::isMarked).toList();
    }

    /**
     * Whether replicas equals the number of live Machines. Only then does lowering it by one delete exactly one
     * Machine.
     */
    boolean matchesReplicas() {
        return scalable.replicas() == live().size();
    }

    Optional<Machine> machine(String id) {
        return machines.stream().filter(machine -> machine.id().equals(id)).findFirst();
    }

    boolean isTerminating(Machine machine) {
        return machine.deleting() || (machine.isMarked() && replicasExcludeMarked());
    }

    /** A Machine that Outrigger marked and that still exists, although another healthy Machine was deleted since. */
    Optional<Machine> skippedByController() {
        return marked().stream()
                .filter(machine -> machine.mark() == Machine.Mark.OURS && !isTerminating(machine))
                .filter(machine -> machine.peersWhenMarked()
                        .filter(peers -> peers.hasDecreased(live(), readAt))
                        .isPresent())
                .findFirst();
    }

    /**
     * A Machine that the controller might delete instead of the marked one, and must not. It is harmless for it to
     * choose among Machines that all have top delete priority and no Ready node: none runs a pod, and a retry deletes
     * the remaining one.
     */
    Optional<Machine> couldBeDeletedInsteadOf(Machine toRemove) {
        return live().stream()
                .filter(other -> other.hasTopDeletePriority() && !other.id().equals(toRemove.id()))
                .filter(other -> nodeMatcher.hasReadyNode(other)
                        || !(other.hasFailed() ? toRemove.hasFailed() : toRemove.hasTopDeletePriority()))
                .findFirst();
    }

    /**
     * Whether this Machine and another have both failed with their nodes still Ready, so that lowering replicas could
     * delete either.
     */
    boolean canOnlyBeReplaced(Machine toRemove) {
        return toRemove.hasFailed()
                && nodeMatcher.hasReadyNode(toRemove)
                && couldBeDeletedInsteadOf(toRemove).isPresent();
    }

    /** The Machines with a stale mark from Outrigger: no decrement can still follow it, and it causes no hold. */
    List<Machine> withStaleMark() {
        return !matchesReplicas() || skippedByController().isPresent()
                ? List.of()
                : marked().stream()
                        .filter(machine -> machine.mark() == Machine.Mark.OURS)
                        .filter(machine -> machine.peersWhenMarked()
                                .filter(peers -> peers.isYoungerThan(MAX_INVOCATION_TIME, readAt))
                                .isEmpty())
                        .toList();
    }

    /** A Machine so old that the controller may rank it as high as a marked one. */
    Optional<Machine> topPriorityByAge() {
        boolean oldestFirst = Stream.concat(Stream.of(scalable), activeSets().stream())
                .anyMatch(set -> Fields.text(set.object(), "/spec/deletePolicy").equals("Oldest"));
        return live().stream()
                .filter(machine -> oldestFirst
                        && machine.mayGetTopPriorityByAge()
                        && machine.created().plus(TOP_PRIORITY_AGE).isBefore(readAt))
                .findFirst();
    }

    /** The MachineSets that have Machines or replicas. */
    List<Scalable> activeSets() {
        Set<String> owners = live().stream().map(Machine::owner).collect(Collectors.toSet());
        return sets.stream()
                .filter(set -> set.replicas() > 0 || owners.contains(set.key()))
                .toList();
    }

    boolean isRollingOut() {
        JsonNode status = scalable.object().path("status");
        return activeSets().size() > 1
                // The status lags behind a new template, and the rollout is the MachineDeployment's own job.
                || (!sets.isEmpty()
                        && live().stream()
                                .anyMatch(machine -> Drift.of(machine, this).isPresent()))
                || Fields.isTrue(scalable.object(), "RollingOut")
                || (status.has("updatedReplicas")
                        && status.path("updatedReplicas").asInt()
                                < status.path("replicas").asInt());
    }

    /** The instances of a MachinePool whose infrastructure provider makes no Machine objects. */
    List<String> providerIdsWithoutMachines() {
        return machines.isEmpty()
                ? scalable.object()
                        .at("/spec/providerIDList")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList()
                : List.of();
    }

    NodeGroup asNodeGroup(@Nullable NodeTemplate template) {
        Stream<Instance> instances = Stream.concat(
                machines.stream()
                        .map(machine -> machine.asInstance(isTerminating(machine), nodeMatcher)
                                .withDrift(Drift.of(machine, this).orElse(null))),
                providerIdsWithoutMachines().stream().map(id -> Instance.of(id, id, Instance.State.LIVE)));
        return NodeGroup.builder(scalable.key(), bounds.min(), bounds.max(), scalable.replicas())
                .instances(instances.toList())
                .template(template)
                .devices(TemplateBuilder.devices(scalable))
                .templateVersion(TemplateBuilder.version(scalable))
                .options(scalable.options())
                .holds(Holds.of(this))
                .launchFailure(launchFailure())
                .version(scalable.version())
                .build();
    }

    /**
     * Whether replicas is already low enough to delete every marked Machine. A rollout's surplus Machines do not count.
     */
    private boolean replicasExcludeMarked() {
        return live().size() - scalable.replicas() >= marked().size() && !isRollingOut();
    }

    private @Nullable LaunchFailure launchFailure() {
        return live().stream()
                .filter(Machine::hasFailed)
                .max(Comparator.comparing(Machine::created))
                .map(machine -> new LaunchFailure(
                        "Machine " + machine.name() + " failed: " + machine.failure(), machine.created()))
                .orElse(null);
    }
}
