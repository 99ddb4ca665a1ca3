package dev.outrigger.cli.fix;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.Workload;
import java.util.ArrayList;
import java.util.List;

/**
 * A PodDisruptionBudget that lets one pod of a workload be evicted at a time.
 *
 * @param replicas how many pods the workload should have
 * @param ready how many of them are ready now
 */
record ProposedPdb(String name, Workload workload, Labels selector, int replicas, int ready) {

    /** The PDB with the status that the disruption controller will give it. */
    PodDisruptionBudget predicted() {
        return allowing(Math.max(0, ready - (replicas - 1)));
    }

    /** The PDB over many drains: it allows another eviction whenever all replicas are ready again. */
    PodDisruptionBudget overTime() {
        return allowing(ready < replicas ? 0 : replicas);
    }

    private PodDisruptionBudget allowing(int evictions) {
        return new PodDisruptionBudget(
                workload.namespace(),
                name,
                Selector.of(selector),
                "maxUnavailable: 1",
                evictions,
                ready,
                Math.max(0, replicas - 1),
                replicas,
                true,
                false);
    }

    List<String> risks() {
        List<String> risks = new ArrayList<>();
        risks.add(
                replicas <= 1
                        ? "Risk: it has one replica, so it is down from each eviction until the new pod is ready."
                        : "Risk: during a drain it runs on " + (replicas - 1) + " of its " + replicas + " replicas.");
        if (ready < replicas) {
            risks.add("Only " + ready + " of its " + Phrases.count(replicas, "replica")
                    + " are ready. Until all are, this PodDisruptionBudget also blocks"
                    + " kubectl drain and node upgrades.");
        }
        if (selector.asMap().keySet().stream().anyMatch(PdbGenerator::changesOnRollout)) {
            risks.add("Its stable labels select other pods too, so the selector uses one that changes with a rollout."
                    + " Regenerate the PodDisruptionBudget after the next rollout.");
        }
        return risks;
    }

    /** Names and labels have passed {@link PdbGenerator}'s check of their characters, so quotes are enough. */
    List<String> manifest() {
        List<String> lines = new ArrayList<>(List.of(
                "apiVersion: policy/v1",
                "kind: PodDisruptionBudget",
                "metadata:",
                "  name: \"" + name + "\"",
                "  namespace: \"" + workload.namespace() + "\"",
                "spec:",
                "  maxUnavailable: 1",
                "  selector:",
                "    matchLabels:"));
        selector.asMap().forEach((key, value) -> lines.add("      \"" + key + "\": \"" + value + "\""));
        return lines;
    }
}
