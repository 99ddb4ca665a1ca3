package dev.outrigger.simulator.faults;

import dev.outrigger.engine.model.Node;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.Timeline;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Knows, from who made each edit, which taints and cordons are Outrigger's, and sees that it touches no others. */
final class OwnMarks {
    private static final String CORDON = "cordon:NoSchedule";

    private final Timeline timeline;
    private final Referee referee;
    private final Map<SimulatedNode, Set<String>> ours = new HashMap<>();

    private final Map<SimulatedNode, Instant> tainted = new HashMap<>();

    OwnMarks(Timeline timeline, Referee referee) {
        this.timeline = timeline;
        this.referee = referee;
    }

    Set<String> on(SimulatedNode node) {
        return ours.computeIfAbsent(node, unmarked -> new TreeSet<>());
    }

    boolean isRepelling(SimulatedNode node) {
        return on(node).stream().anyMatch(mark -> mark.endsWith(":NoSchedule") && !mark.equals(CORDON));
    }

    Instant repellingSince(SimulatedNode node) {
        return tainted.getOrDefault(node, timeline.now());
    }

    void see(Event event) {
        if (event instanceof ClusterEvent.NodeEdited edit && edit.byOutrigger()) {
            Set<String> own = on(edit.node());
            boolean repelled = isRepelling(edit.node());
            Set<String> before = marks(edit.before());
            Set<String> after = marks(edit.after());
            for (String mark : before) {
                if (!after.contains(mark) && !own.remove(mark)) {
                    referee.breach(
                            Invariant.OTHERS_MARKS_STAY,
                            mark + " is taken off " + edit.node().name());
                }
            }
            after.stream().filter(mark -> !before.contains(mark)).forEach(own::add);
            if (!repelled && isRepelling(edit.node())) {
                tainted.put(edit.node(), timeline.now());
            }
        }
    }

    private static Set<String> marks(Node node) {
        Set<String> marks = new TreeSet<>();
        node.taints().forEach(taint -> marks.add(taint.toString()));
        node.labels().asMap().keySet().forEach(key -> marks.add("label " + key));
        node.annotations().asMap().keySet().forEach(key -> marks.add("annotation " + key));
        if (node.cordoned()) {
            marks.add(CORDON);
        }
        return marks;
    }
}
