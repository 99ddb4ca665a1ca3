package dev.outrigger.groups.machineapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.group.LaunchFailure;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.group.NodeTemplate;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node group, with all that was read to judge it.
 *
 * @param sets the MachineSets of a MachineDeployment
 * @param cluster its Cluster object, or a missing node
 */
record MachineGroup(Scalable scalable, Bounds bounds, List<Scalable> sets, List<Machine> machines, JsonNode cluster) {
    /** The Machines that are not being deleted. */
    List<Machine> live() {
        return machines.stream().filter(machine -> !machine.deleting()).toList();
    }

    List<Machine> marked() {
        return live().stream().filter(Machine::isMarked).toList();
    }

    /** Only then does one replica fewer mean exactly one Machine fewer. */
    boolean isSteady() {
        return scalable.replicas() == live().size();
    }

    Optional<Machine> machine(String id) {
        return machines.stream().filter(machine -> machine.id().equals(id)).findFirst();
    }

    boolean isEnding(Machine machine) {
        return machine.deleting() || (machine.isMarked() && marksArePaidFor());
    }

    /** A Machine of our marking that is still there, although one that stood beside it has gone. */
    Optional<Machine> passedOver() {
        return marked().stream()
                .filter(machine -> machine.mark() == Machine.Mark.OURS && !isEnding(machine))
                .filter(machine -> machine.markedAmong()
                        .filter(company -> company.hasLostOne(live()))
                        .isPresent())
                .findFirst();
    }

    /** The MachineSets that have, or are to have, Machines. */
    List<Scalable> activeSets() {
        Set<String> owners = live().stream().map(Machine::owner).collect(Collectors.toSet());
        return sets.stream()
                .filter(set -> set.replicas() > 0 || owners.contains(set.key()))
                .toList();
    }

    boolean isRollingOut() {
        JsonNode status = scalable.object().path("status");
        return activeSets().size() > 1
                || Fields.isTrue(scalable.object(), "RollingOut")
                || (status.has("updatedReplicas")
                        && status.path("updatedReplicas").asInt()
                                < status.path("replicas").asInt());
    }

    /** The instances of a MachinePool whose infrastructure provider makes no Machine objects. */
    List<String> bareProviderIds() {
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
                machines.stream().map(machine -> machine.asInstance(isEnding(machine))),
                bareProviderIds().stream().map(id -> Instance.of(id, id, Instance.State.LIVE)));
        return NodeGroup.builder(scalable.key(), bounds.min(), bounds.max(), scalable.replicas())
                .instances(instances.toList())
                .template(template)
                .templateVersion(Prediction.version(scalable))
                .options(scalable.options())
                .holds(Holds.of(this))
                .launchFailure(launchFailure())
                .version(scalable.version())
                .build();
    }

    /** Whether replicas is already low enough to take every marked Machine. A rollout's surge only looks like that. */
    private boolean marksArePaidFor() {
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
