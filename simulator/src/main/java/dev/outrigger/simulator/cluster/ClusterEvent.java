package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Node;
import dev.outrigger.simulator.time.Event;
import java.time.Duration;

/** An event in the simulated cluster. */
public sealed interface ClusterEvent extends Event {
    record NodeRegistered(SimulatedNode node) implements ClusterEvent {
        @Override
        public String describe() {
            return "node " + node.name() + " registers";
        }
    }

    record ReadinessChanged(SimulatedNode node, boolean ready) implements ClusterEvent {
        @Override
        public String describe() {
            return "node " + node.name() + (ready ? " is ready" : " stops reporting");
        }
    }

    record NodeDeleted(SimulatedNode node, boolean byOutrigger) implements ClusterEvent {
        @Override
        public String describe() {
            return byOutrigger ? "Outrigger deletes node " + node.name() : "node " + node.name() + " is deleted";
        }
    }

    record NodeEdited(SimulatedNode node, Node before, Node after, boolean byOutrigger) implements ClusterEvent {
        @Override
        public String describe() {
            return (byOutrigger ? "Outrigger" : "someone") + " edits " + node.name() + ": taints " + after.taints()
                    + (after.cordoned() ? ", cordoned" : "") + ", annotations [" + after.annotations() + "]";
        }
    }

    record PodBound(SimulatedPod pod, SimulatedNode node) implements ClusterEvent {
        @Override
        public String describe() {
            return "pod " + pod.key() + " is bound to " + node.name();
        }
    }

    record PodUnschedulable(SimulatedPod pod) implements ClusterEvent {
        @Override
        public String describe() {
            return "pod " + pod.key() + " is unschedulable";
        }
    }

    record UnschedulablePodDeleted(SimulatedPod pod) implements ClusterEvent {
        @Override
        public String describe() {
            return "pod " + pod.key() + " is deleted before it had a node";
        }
    }

    /** An eviction by Outrigger. All other actors delete pods directly. */
    record PodEvicted(SimulatedPod pod, Duration grace) implements ClusterEvent {
        @Override
        public String describe() {
            return "Outrigger evicts " + pod.key() + " with " + grace.toSeconds() + "s of grace";
        }
    }
}
