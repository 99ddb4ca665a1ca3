package dev.outrigger.simulator.cloud;

import dev.outrigger.engine.group.Hold;
import dev.outrigger.engine.group.LaunchFailure;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The cloud's own loop, which keeps each group at its target as Amazon EC2 Auto Scaling does. */
final class AutoScaling {
    private static final Duration RETRY_TIME = Duration.ofSeconds(45);
    private static final Duration SHUTDOWN_TIME = Duration.ofSeconds(30);
    private static final Duration NODE_CLEANUP_TIME = Duration.ofSeconds(15);
    private static final Duration UPGRADE_STEP = Duration.ofSeconds(90);
    private static final Hold UPGRADING =
            new Hold(Hold.Scope.REMOVAL, "an instance refresh is in progress", "Wait for it to end.");

    boolean leavesNodeObjects;

    private final Timeline timeline;
    private final SimulatedCluster cluster;
    private final Map<String, Integer> launches = new HashMap<>();
    private int instanceIds;

    AutoScaling(Timeline timeline, SimulatedCluster cluster) {
        this.timeline = timeline;
        this.cluster = cluster;
    }

    /** Below the number of machines the cloud picks the victims, heedless of what runs on them: fullest zone, then oldest. */
    void setTarget(Group group, int target, boolean byOutrigger) {
        timeline.record(new CloudEvent.TargetChanged(group, group.target, target, byOutrigger));
        group.target = target;
        while (group.liveMachines().size() > target) {
            end(
                    Collections.max(
                            group.liveMachines(), Comparator.comparingLong(machine -> machinesIn(group, machine.zone))),
                    byOutrigger ? CloudEvent.Cause.OUTRIGGER_LOWERED_TARGET : CloudEvent.Cause.OTHERS_LOWERED_TARGET);
        }
        fillAfter(group, group.launchTime);
    }

    void end(Machine machine, CloudEvent.Cause cause) {
        if (machine.ending) {
            return;
        }
        timeline.record(new CloudEvent.Ending(machine, cause));
        machine.ending = true;
        machine.node().ifPresent(cluster.kubelets()::die);
        timeline.after(SHUTDOWN_TIME, () -> machine.group().machines.remove(machine));
        if (!leavesNodeObjects) {
            timeline.after(
                    SHUTDOWN_TIME.plus(NODE_CLEANUP_TIME),
                    () -> machine.node().ifPresent(cluster.kubelets()::deleteNode));
        }
        fillAfter(machine.group(), machine.group().launchTime);
    }

    void launchReady(Group group) {
        cluster.kubelets().becomeReady(register(launch(group)));
    }

    void upgrade(Group group) {
        group.generation++;
        if (!group.holds.contains(UPGRADING)) {
            group.holds.add(UPGRADING);
            timeline.after(UPGRADE_STEP, () -> replaceNext(group));
        }
    }

    private void replaceNext(Group group) {
        group.liveMachines().stream()
                .filter(machine -> machine.generation < group.generation)
                .findFirst()
                .ifPresentOrElse(
                        machine -> {
                            end(machine, CloudEvent.Cause.UPGRADED);
                            timeline.after(UPGRADE_STEP, () -> replaceNext(group));
                        },
                        () -> group.holds.remove(UPGRADING));
    }

    private void fillAfter(Group group, Duration delay) {
        if (!group.launching && group.liveMachines().size() < group.target) {
            group.launching = true;
            timeline.after(delay, () -> {
                group.launching = false;
                fill(group);
            });
        }
    }

    private void fill(Group group) {
        while (group.liveMachines().size() < group.target) {
            if (group.launchError != null) {
                timeline.record(new CloudEvent.LaunchFailed(group, group.launchError));
                group.lastFailure = new LaunchFailure(group.launchError, timeline.now());
                fillAfter(group, RETRY_TIME);
                return;
            }
            Machine machine = launch(group);
            if (machine.fate() != Machine.Fate.NEVER_REGISTERS) {
                timeline.after(
                        group.bootTime.multipliedBy(machine.fate() == Machine.Fate.REGISTERS_LATE ? 7 : 1),
                        () -> boot(machine));
            }
        }
    }

    private Machine launch(Group group) {
        String zone = Collections.min(group.zones, Comparator.comparingLong(candidate -> machinesIn(group, candidate)));
        Machine machine = new Machine(group, "i-" + ++instanceIds, nodeName(group), zone, timeline.now());
        timeline.record(new CloudEvent.Launched(machine));
        group.machines.add(machine);
        return machine;
    }

    private void boot(Machine machine) {
        if (!machine.ending) {
            SimulatedNode node = register(machine);
            if (machine.fate() != Machine.Fate.NEVER_READY) {
                timeline.after(
                        machine.group().readyTime, () -> cluster.kubelets().becomeReady(node));
            }
        }
    }

    private SimulatedNode register(Machine machine) {
        SimulatedNode node = cluster.kubelets()
                .register(
                        machine.nodeName, machine.providerId(), machine.group().nodeIn(machine.zone));
        machine.node = node;
        return node;
    }

    private String nodeName(Group group) {
        int next = launches.merge(group.name, 1, Integer::sum);
        return IntStream.iterate(group.reusesNames ? 1 : next, number -> number + 1)
                .mapToObj(number -> group.name + "-" + number)
                .filter(name -> cluster.node(name).isEmpty()
                        && group.machines.stream().noneMatch(machine -> machine.nodeName.equals(name)))
                .findFirst()
                .orElseThrow();
    }

    private static long machinesIn(Group group, String zone) {
        return group.machines.stream()
                .filter(machine -> !machine.ending && machine.zone.equals(zone))
                .count();
    }
}
