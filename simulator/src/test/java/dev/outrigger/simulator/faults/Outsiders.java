package dev.outrigger.simulator.faults;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.port.NodeEdit;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.Machine;
import dev.outrigger.simulator.cluster.Scheduler;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.List;

/** What people and the cloud do behind Outrigger's back. */
final class Outsiders {
    /** Bare pods, which a race puts on a node at the worst moment. */
    static final String VISITORS = "shop/visitor";

    private static final Taint THEIRS = Taint.of("example.com/maintenance", "", Taint.NO_SCHEDULE);

    private final Simulation simulation;
    private final Dice dice;
    private final Weather weather;
    private final Workload visitors;

    Outsiders(Simulation simulation, Dice dice, Weather weather) {
        this.simulation = simulation;
        this.dice = dice;
        this.weather = weather;
        this.visitors = simulation.cluster().workloads().stream()
                .filter(workload -> workload.key().equals(VISITORS))
                .findFirst()
                .orElseThrow();
    }

    /** Plans the coming minute's changes, each at some moment in it. */
    void planMinute() {
        if (dice.chance(0.5)) {
            sometime(this::changeLoad);
        }
        Group group = dice.oneOf(simulation.cloud().groups());
        maybe(Fault.STORE_LOST, this::loseStore);
        maybe(Fault.NO_CAPACITY, () -> spoil(group.failLaunches("InsufficientInstanceCapacity")));
        maybe(Fault.BAD_MACHINES, () -> spoilMachines(group));
        maybe(
                Fault.NODE_DIES,
                () -> dice.anyOf(group.nodes()).ifPresent(simulation.cluster().kubelets()::die));
        maybe(Fault.SPOT_RECLAIM, () -> dice.anyOf(group.liveMachines()).ifPresent(group::reclaim));
        maybe(Fault.UPGRADE, group::upgrade);
        maybe(Fault.OUTSIDE_RESIZE, () -> resize(group));
        maybe(Fault.OUTSIDE_EDIT, () -> dice.anyOf(group.nodes()).ifPresent(this::edit));
    }

    /** Changes what the call is about. */
    void race(Call call) {
        switch (call.kind()) {
            case READ_NODE, READ_PODS, EDIT ->
                simulation.cluster().node(call.subject()).ifPresent(this::visitOrEdit);
            case READ_GROUP, RESIZE, TERMINATE -> resize(simulation.cloud().group(call.subject()));
            default -> {}
        }
    }

    /** The cloud recovers, and maintenance ends. */
    void stop() {
        simulation.cloud().groups().forEach(Group::mend);
        for (SimulatedNode node : simulation.cluster().nodes()) {
            if (node.view().taints().contains(THEIRS)) {
                set(
                        node,
                        node.view().taints().stream()
                                .filter(taint -> !taint.equals(THEIRS))
                                .toList(),
                        node.view().cordoned());
            }
        }
    }

    /** While most machines match no node, Outrigger removes nothing and calls a person. This is that person. */
    void answerTheWrongClusterAlarm() {
        List<Machine> machines = simulation.cloud().groups().stream()
                .flatMap(group -> group.liveMachines().stream())
                .toList();
        List<Machine> lost = machines.stream()
                .filter(machine -> machine.fate() == Machine.Fate.NEVER_REGISTERS)
                .toList();
        if (lost.size() * 2 > machines.size()) {
            lost.forEach(machine -> machine.group().reclaim(machine));
        }
    }

    private void changeLoad() {
        boolean slump = dice.chance(0.25);
        List<Workload> all = simulation.cluster().workloads();
        for (Workload workload : slump ? all : List.of(dice.oneOf(all))) {
            if (workload.kind() != Workload.Kind.DAEMON_SET) {
                int replicas = workload.equals(visitors)
                        ? 0
                        : workload.surges() ? dice.oneOf(List.of(0, 1, 1, 1, 1, 2)) : dice.between(0, slump ? 2 : 9);
                simulation.timeline().record(() -> workload.key() + " goes to " + replicas + " replicas");
                workload.replicas(replicas);
            }
        }
    }

    private void loseStore() {
        simulation.timeline().record(new StoreLost());
        simulation.store().lose();
    }

    private void spoilMachines(Group group) {
        switch (dice.between(0, 2)) {
            case 0 -> group.launching(Machine.Fate.NEVER_REGISTERS);
            case 1 -> group.launching(Machine.Fate.NEVER_READY);
            default -> group.launching(Machine.Fate.REGISTERS_LATE);
        }
        spoil(group);
    }

    private void spoil(Group group) {
        simulation.timeline().after(dice.seconds(30, 600), group::mend);
    }

    private void resize(Group group) {
        group.resize(Math.max(group.min(), Math.min(group.max(), group.target() + dice.between(-2, 3))));
    }

    private void visitOrEdit(SimulatedNode node) {
        if (dice.chance(0.5)) {
            edit(node);
        } else if (Scheduler.fits(visitors, node)) {
            simulation.cluster().place(visitors, node);
        }
    }

    /** Adds or removes a taint, a cordon or a protecting annotation of their own. */
    private void edit(SimulatedNode node) {
        if (dice.chance(Harm.isKept(node.view()) ? 0.5 : 0.15)) {
            keep(node, !Harm.isKept(node.view()));
            return;
        }
        List<Taint> taints = new ArrayList<>(node.view().taints());
        boolean cordoned = node.view().cordoned();
        if (dice.chance(0.3)) {
            cordoned = true;
        } else if (!taints.remove(THEIRS)
                && simulation.timeline().since(node.view().created()).toMinutes() > 5) {
            // On a younger node, nobody could tell it from a taint that the group gives to all its nodes.
            taints.add(THEIRS);
        }
        set(node, taints, cordoned);
    }

    private void keep(SimulatedNode node, boolean kept) {
        Node view = node.view();
        Labels annotation = Labels.of(Annotations.SCALE_DOWN_DISABLED, Boolean.toString(kept));
        simulation
                .cluster()
                .edit(
                        node,
                        new NodeEdit(view.taints(), view.cordoned(), Labels.NONE, List.of(), annotation, List.of()));
    }

    private void set(SimulatedNode node, List<Taint> taints, boolean cordoned) {
        simulation.cluster().edit(node, new NodeEdit(taints, cordoned, Labels.NONE, List.of(), Labels.NONE, List.of()));
    }

    private void maybe(Fault fault, Runnable change) {
        if (weather.strikes(fault)) {
            sometime(change);
        }
    }

    private void sometime(Runnable change) {
        simulation.timeline().after(dice.seconds(0, 60), change);
    }
}
