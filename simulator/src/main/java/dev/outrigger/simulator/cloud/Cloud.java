package dev.outrigger.simulator.cloud;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.time.Timeline;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The {@link NodeGroups} port of the simulated cloud. It has the weakest guarantees of the real providers: no write is
 * conditional, and terminating an instance twice lowers the target twice. Calls take no time and are never stale; tests
 * wrap the port to inject faults.
 */
public class Cloud implements NodeGroups {
    final SortedMap<String, Group> groups = new TreeMap<>();
    final AutoScaling service;
    private final Set<String> tokens = new HashSet<>();

    public Cloud(Timeline timeline, SimulatedCluster cluster) {
        this.service = new AutoScaling(timeline, cluster);
    }

    /** Adds a group with no instances. */
    public Group add(String name, int min, int max) {
        Group group = new Group(service, name, min, max);
        groups.put(name, group);
        return group;
    }

    public Group group(String name) {
        return Objects.requireNonNull(groups.get(name), name);
    }

    public GroupListing snapshot() {
        return GroupListing.of(groups.values().stream().map(Group::view).toList());
    }

    @Override
    public GroupListing list(List<Node> nodes, Deadline deadline) {
        return snapshot();
    }

    @Override
    public NodeGroup read(String group, Deadline deadline) {
        return group(group).view();
    }

    @Override
    public Outcome resize(NodeGroup seen, int target, Deadline deadline) {
        Group group = group(seen.name());
        if (target < group.cloudMin) {
            return belowMinimum(group);
        }
        service.setTarget(group, target, true);
        return Outcome.ACCEPTED;
    }

    @Override
    public Outcome launchInZone(NodeGroup seen, String zone, int count, String token, Deadline deadline) {
        Group group = group(seen.name());
        if (group.zoneLaunchDenied) {
            return Outcome.Refused.denied("AccessDenied: not authorized to launch instances of " + group.name());
        }
        String error = group.zonesWithoutCapacity.contains(zone) ? "InsufficientInstanceCapacity" : group.launchError;
        if (error != null) {
            return new Outcome.Refused(error, false);
        }
        if (tokens.add(token)) {
            service.launchIn(group, zone, count);
        }
        return Outcome.ACCEPTED;
    }

    @Override
    public Outcome terminate(NodeGroup seen, Instance instance, Deadline deadline) {
        Group group = group(seen.name());
        if (group.target <= group.cloudMin) {
            return belowMinimum(group);
        }
        Outcome outcome = replace(seen, instance, deadline);
        if (outcome instanceof Outcome.Accepted) {
            service.setTarget(group, group.target - 1, true);
        }
        return outcome;
    }

    @Override
    public Outcome replace(NodeGroup seen, Instance instance, Deadline deadline) {
        Optional<SimulatedInstance> found = group(seen.name()).instances.stream()
                .filter(candidate -> candidate.id.equals(instance.id()))
                .findFirst();
        if (found.isEmpty()) {
            return new Outcome.Refused("no managed instance " + instance.id() + " was found", false);
        }
        Outcome permitted = checkTerminate(seen, instance, deadline);
        if (permitted instanceof Outcome.Accepted) {
            service.terminate(found.get(), CloudEvent.Cause.TERMINATED_BY_OUTRIGGER);
        }
        return permitted;
    }

    @Override
    public Outcome checkTerminate(NodeGroup seen, Instance instance, Deadline deadline) {
        return group(seen.name()).terminationDenied
                ? Outcome.Refused.denied("AccessDenied: not authorized to terminate instances of " + seen.name())
                : Outcome.ACCEPTED;
    }

    @Override
    public boolean hasScaleInProtection() {
        return true;
    }

    @Override
    public Outcome setScaleInProtection(NodeGroup seen, List<String> instanceIds, boolean protect, Deadline deadline) {
        Group group = group(seen.name());
        group.instances.stream()
                .filter(instance -> instance.isInService() && instanceIds.contains(instance.id))
                .forEach(instance -> instance.scaleInProtected = protect);
        service.shrink(group);
        return Outcome.ACCEPTED;
    }

    @Override
    public boolean leavesNodeObjects() {
        return service.leavesNodeObjects;
    }

    private static Outcome belowMinimum(Group group) {
        return new Outcome.Refused("the group's size may not fall below its minimum of " + group.cloudMin, false);
    }
}
