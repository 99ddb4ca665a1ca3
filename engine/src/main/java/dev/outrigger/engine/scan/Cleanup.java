package dev.outrigger.engine.scan;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.execution.Marks;
import dev.outrigger.engine.execution.TimeLimit;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Removes Outrigger's marks from all nodes, and its deletion costs from all pods, for an uninstall. A scan that is still
 * scheduled would add them again.
 */
public final class Cleanup {
    /** What was removed from one node or pod, or why that failed. */
    public record Result(String subject, String what, Outcome outcome) {}

    private Cleanup() {}

    /**
     * With {@code autoscalerTaints}, also removes the two taints that Cluster Autoscaler leaves behind. Its cordons
     * stay, because they look the same as manual ones.
     */
    public static List<Result> run(ClusterApi api, Settings settings, boolean autoscalerTaints, Deadline deadline) {
        TimeLimit time = new TimeLimit(deadline);
        List<Result> results = new ArrayList<>();
        try {
            for (Node listed : api.nodes(deadline)) {
                Mark.on(listed, settings)
                        .ifPresent(mark -> Marks.edit(api, listed.name(), node -> Marks.undo(node, settings), time)
                                .ifPresent(outcome -> results.add(new Result(listed.name(), describe(mark), outcome))));
                if (autoscalerTaints && listed.taints().stream().anyMatch(Cleanup::isAutoscalers)) {
                    Marks.edit(api, listed.name(), Cleanup::withoutAutoscalerTaints, time)
                            .ifPresent(outcome ->
                                    results.add(new Result(listed.name(), "Cluster Autoscaler's taints", outcome)));
                }
            }
        } catch (TimeLimit.Reached late) {
            throw new ServiceException(outOfTime(results), late);
        }
        removeDeletionCosts(api, deadline, results);
        return results;
    }

    /** Someone else's cost may have overwritten Outrigger's, so the call is made for it too, to remove the stale copy. */
    private static void removeDeletionCosts(ClusterApi api, Deadline deadline, List<Result> results) {
        for (Pod pod : api.read("", deadline).pods()) {
            DeletionCost cost = pod.deletionCost();
            if (cost == null) {
                continue;
            }
            if (deadline.remaining().isNegative()) {
                throw new ServiceException(outOfTime(results));
            }
            Outcome outcome = api.setDeletionCost(pod, null, deadline);
            if (cost.ours() || !(outcome instanceof Outcome.Accepted)) {
                results.add(new Result("pod " + pod.key(), "Outrigger's deletion cost", outcome));
            }
        }
    }

    private static String outOfTime(List<Result> results) {
        return "time ran out after " + Words.count(results.size(), "change") + "; run cleanup again for the rest";
    }

    private static String describe(Mark mark) {
        return mark.phase() == Mark.Phase.TERMINATING
                ? "Outrigger's mark (the instance may still be terminating)"
                : "Outrigger's mark";
    }

    /** Skips a node that still has a mark, because that belongs to another installation. */
    private static Optional<NodeEdit> withoutAutoscalerTaints(Node node) {
        List<Taint> kept =
                node.taints().stream().filter(taint -> !isAutoscalers(taint)).toList();
        return kept.size() == node.taints().size() || node.annotations().has(Annotations.MARK)
                ? Optional.empty()
                : Optional.of(new NodeEdit(kept, node.cordoned(), Labels.NONE, List.of(), Labels.NONE, List.of()));
    }

    private static boolean isAutoscalers(Taint taint) {
        return taint.key().equals(WellKnownTaints.TO_BE_DELETED)
                || taint.key().equals(WellKnownTaints.DELETION_CANDIDATE);
    }
}
