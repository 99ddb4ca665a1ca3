package dev.outrigger.cli.text;

import static dev.outrigger.cli.text.Phrases.count;
import static dev.outrigger.cli.text.Phrases.number;
import static dev.outrigger.cli.text.Phrases.percent;

import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.report.Changes;
import dev.outrigger.engine.report.Costs;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.RequestShare;
import dev.outrigger.engine.report.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The few sentences that open a report. */
public final class Summary {
    private static final int MAX_WAITS = 3;

    private Summary() {}

    public static String cluster(Report report) {
        RequestShare requested = report.nodes().requestShare();
        int pods = report.pendingPods().all().size();
        String pending = pods == 0 ? "no pending pods" : count(pods, "pending pod");
        return count(report.nodes().size(), "node") + " in "
                + count(report.groups().size(), "group") + ", " + pending
                + ". Pods request " + percent(requested.cpu()) + " of the CPU and " + percent(requested.memory())
                + " of the memory.";
    }

    public static String decision(Report report) {
        Changes changes = report.changes();
        List<String> steps = new ArrayList<>();
        if (changes.nodesAdded() > 0) {
            int pods = report.pendingPods().with(PodDecision.Verdict.SCALE_UP).size();
            steps.add("add " + count(changes.nodesAdded(), "node") + (pods > 0 ? " for " + count(pods, "pod") : ""));
        }
        if (changes.nodesCancelled() > 0) {
            steps.add("cancel " + count(changes.nodesCancelled(), "unlaunched node"));
        }
        int replaced =
                changes.waves().stream().mapToInt(wave -> wave.remove().size()).sum();
        if (replaced > 0) {
            steps.add("start replacing " + count(replaced, "node"));
        }
        if (!changes.removals().isEmpty()) {
            steps.add("remove " + count(changes.removals().size(), "node"));
        }
        return (report.notices(ReasonCode.PAUSED).isEmpty() ? "Plan: " : "Plan, while paused: ")
                + (steps.isEmpty() ? "no change" : Phrases.some(steps, steps.size())) + " now.";
    }

    /** Sentences on the cost, and on the nodes and pods that the plan does not act on now. */
    public static List<String> outlook(Report report) {
        List<String> sentences = new ArrayList<>();
        totalCost(report.costs()).ifPresent(sentences::add);
        List<Changes.NodeReplacement> replacements = report.changes().consolidations();
        if (!replacements.isEmpty()) {
            sentences.add("Consolidation has found " + count(replacements.size(), "replacement") + ": "
                    + replacements.get(0).description()
                    + (replacements.size() > 1 ? ", for example." : "."));
            List<String> waits = replacements.get(0).waits().stream()
                    .limit(MAX_WAITS)
                    .map(Phrases::phrase)
                    .toList();
            if (!waits.isEmpty()) {
                sentences.add("It waits: " + String.join("; ", waits) + ".");
            }
        }
        due(report).ifPresent(sentences::add);
        List<NodeReport> leaving = report.nodes().with(Standing.LEAVING);
        if (!leaving.isEmpty()) {
            sentences.add(are(leaving.size(), "node") + " being taken away by the cloud or another controller.");
        }
        List<NodeReport> removing = report.nodes().with(Standing.REMOVING);
        if (!removing.isEmpty()) {
            sentences.add(are(removing.size(), "node") + " already being removed.");
        }
        List<NodeReport> unneeded = report.nodes().with(Standing.UNNEEDED);
        if (!unneeded.isEmpty()) {
            sentences.add(
                    are(unneeded.size(), "node") + " unneeded and can be removed later" + cost(report, unneeded) + ".");
        }
        List<NodeReport> blocked = report.nodes().with(Standing.BLOCKED);
        if (!blocked.isEmpty()) {
            sentences.add(are(blocked.size(), "node") + " under-used but blocked" + cost(report, blocked) + ".");
        }
        int unschedulable =
                Obstacles.decidedPods(report).with(PodDecision.Verdict.NO_GROUP).size();
        if (unschedulable > 0) {
            sentences.add(
                    Obstacles.isScaleUpPaused(report)
                            ? are(unschedulable, "pending pod")
                                    + " waiting for the pause to end; --unpaused shows what would happen then."
                            : "No group can run " + count(unschedulable, "pending pod") + ".");
        }
        int deferred = Obstacles.deferredPods(report).size();
        if (deferred > 0) {
            sentences.add(are(deferred, "pending pod") + " left to the next scan: the burst is too large for one.");
        }
        return sentences;
    }

    private static Optional<String> due(Report report) {
        List<NodeReport> due = report.nodes().due();
        long going = due.stream().filter(node -> node.replacedFor() != null).count();
        List<String> halted = report.rolls().stream()
                .filter(roll -> !roll.halts().isEmpty())
                .map(RollStatus::group)
                .toList();
        return due.isEmpty()
                ? Optional.empty()
                : Optional.of(are(due.size(), "node") + " due for replacement"
                        + (going == 0 ? "" : ", with " + number(going) + " under way")
                        + (halted.isEmpty() ? "." : ". Replacement is halted in " + Phrases.some(halted, 3) + "."));
    }

    private static String are(int amount, String noun) {
        return amount == 1 ? "1 " + noun + " is" : number(amount) + " " + noun + "s are";
    }

    private static String cost(Report report, List<NodeReport> nodes) {
        List<String> names = nodes.stream().map(NodeReport::name).toList();
        String opening = report.costs().monthly(names).isPresent() ? " (costing " : " (at ";
        return Phrases.cost(report.costs(), names)
                .map(cost -> opening + cost + ")")
                .orElse("");
    }

    /** Empty if there is no group. */
    private static Optional<String> totalCost(Costs costs) {
        String unpriced = Phrases.some(costs.unpricedGroups(), 3);
        if (costs.hourlyByNode().isEmpty() && !unpriced.isEmpty()) {
            return Optional.of("The nodes' cost is unknown, with no price for " + unpriced + ".");
        }
        String except = unpriced.isEmpty() ? "." : ", besides those of " + unpriced + ", whose price is unknown.";
        return costs.anyGroupPriced()
                ? Optional.of("The groups' nodes cost " + Phrases.monthly(costs.monthlyTotal()) + except)
                : Optional.empty();
    }
}
