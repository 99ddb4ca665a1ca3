package dev.outrigger.simulator.faults;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.settings.Option;
import dev.outrigger.engine.settings.ScaleDownOptions;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.Machine;
import dev.outrigger.simulator.time.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The invariant that a removal starts only after its whole timer has run while someone watched. */
final class Timing {
    private static final Duration LONGEST_GAP = Duration.ofMinutes(5).plus(Referee.CLOCK_TOLERANCE);

    private final Simulation simulation;
    private final Referee referee;
    private final Map<String, Instant> lastSeenNeeded = new HashMap<>();
    private Instant lastLook = Instant.EPOCH;
    private Instant watchedSince = Instant.EPOCH;

    Timing(Simulation simulation, Referee referee) {
        this.simulation = simulation;
        this.referee = referee;
    }

    void looked() {
        if (simulation.timeline().since(lastLook).compareTo(LONGEST_GAP) > 0) {
            watchedSince = simulation.timeline().now();
        }
        lastLook = simulation.timeline().now();
    }

    void see(Event event) {
        if (event instanceof StoreLost) {
            lastLook = Instant.EPOCH;
        }
    }

    void stored(State before, State after, Witness by) {
        if (!Objects.equals(before.cadence().lastScan(), after.cadence().lastScan())) {
            noteNeeded(by);
        }
        for (Removal removal : after.removals()) {
            boolean isNew =
                    before.removals().stream().noneMatch(old -> old.instanceId().equals(removal.instanceId()));
            if (isNew && removal.node() != null && removal.cause() != Removal.Cause.RECOVERED) {
                by.view.nodes().stream()
                        .filter(node -> node.uid().equals(removal.node().uid()))
                        .forEach(this::judgeStart);
            }
        }
    }

    void judgeUnregistered(Machine machine) {
        require(machine.launched(), ScaleUpOptions.MAX_NODE_PROVISION_TIME, machine + " was launched");
    }

    private void judgeStart(Node node) {
        Option<Duration> timer = node.ready() ? ScaleDownOptions.UNNEEDED_TIME : ScaleDownOptions.UNREADY_TIME;
        require(node.created(), timer, node.name() + " registered");
        require(watchedSince, timer, node.name() + " was first watched");
        require(lastSeenNeeded.getOrDefault(node.uid(), Instant.EPOCH), timer, node.name() + " was seen needed");
    }

    private void require(Instant since, Option<Duration> wait, String what) {
        Duration passed = simulation.timeline().since(since);
        if (passed.plus(Referee.CLOCK_TOLERANCE).compareTo(simulation.settings().get(wait)) < 0) {
            referee.breach(
                    Invariant.NO_NODE_GOES_EARLY, what + " " + passed.toSeconds() + "s ago, within " + wait.key());
        }
    }

    private void noteNeeded(Witness by) {
        Cluster view = by.view;
        for (Node node : view.nodes()) {
            List<Pod> pods = view.pods().stream()
                    .filter(pod -> node.name().equals(pod.nodeName()))
                    .toList();
            if (node.ready()
                    && (Capacity.utilization(node, pods)
                                    >= simulation.settings().get(ScaleDownOptions.UTILIZATION_THRESHOLD)
                            || pods.stream().anyMatch(pod -> Harm.isProtected(pod, true)))) {
                lastSeenNeeded.put(node.uid(), by.viewedAt);
            }
        }
    }
}
