package dev.outrigger.cli.overview;

import static dev.outrigger.cli.overview.Phrases.count;
import static dev.outrigger.cli.overview.Phrases.number;
import static dev.outrigger.cli.overview.Phrases.percent;

import dev.outrigger.engine.plan.GroupStatus;
import dev.outrigger.engine.plan.NodeDecision;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.plan.PodDecision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The few sentences that open a report. */
public final class Summary {
    private Summary() {}

    public static String cluster(Overview overview) {
        Plan plan = overview.plan();
        Fill fill = Fill.of(plan.nodes());
        String pending =
                plan.pods().isEmpty() ? "no pending pods" : count(plan.pods().size(), "pending pod");
        return count(plan.nodes().size(), "node") + " in " + count(plan.groups().size(), "group") + ", " + pending
                + ". Pods request " + percent(fill.cpu()) + " of the CPU and " + percent(fill.memory())
                + " of the memory.";
    }

    public static String decision(Overview overview) {
        Plan plan = overview.plan();
        List<String> steps = new ArrayList<>();
        if (overview.nodesAdded() > 0) {
            int pods = overview.pods(PodDecision.Verdict.SCALE_UP).size();
            steps.add("add " + count(overview.nodesAdded(), "node") + (pods > 0 ? " for " + count(pods, "pod") : ""));
        }
        int cancelled = plan.resizes().stream()
                .mapToInt(resize -> Math.max(0, resize.from() - resize.to()))
                .sum();
        if (cancelled > 0) {
            steps.add("cancel " + count(cancelled, "unfilled order"));
        }
        if (!plan.removals().isEmpty()) {
            steps.add("remove " + count(plan.removals().size(), "node"));
        }
        return "Plan: " + (steps.isEmpty() ? "no change" : Phrases.some(steps, steps.size())) + " now.";
    }

    /** What is neither settled nor acted on now. */
    public static List<String> outlook(Overview overview) {
        List<String> sentences = new ArrayList<>();
        List<NodeDecision> removing = overview.nodes(Standing.REMOVING);
        if (!removing.isEmpty()) {
            sentences.add(are(removing.size(), "node") + " already being removed.");
        }
        List<NodeDecision> unneeded = overview.nodes(Standing.UNNEEDED);
        if (!unneeded.isEmpty()) {
            sentences.add(are(unneeded.size(), "node") + " unneeded and can go later" + cost(overview, unneeded) + ".");
        }
        List<NodeDecision> blocked = overview.nodes(Standing.BLOCKED);
        if (!blocked.isEmpty()) {
            sentences.add(are(blocked.size(), "node") + " under-used but blocked" + cost(overview, blocked) + ".");
        }
        int unhelped = overview.pods(PodDecision.Verdict.NO_GROUP).size();
        if (unhelped > 0) {
            sentences.add("No group can take " + count(unhelped, "pending pod") + ".");
        }
        return sentences;
    }

    private static String are(int amount, String noun) {
        return amount == 1 ? "1 " + noun + " is" : number(amount) + " " + noun + "s are";
    }

    /** Only where every one of the nodes has a price, since a partial sum would mislead. */
    private static String cost(Overview overview, List<NodeDecision> nodes) {
        Map<String, Double> prices = new HashMap<>();
        for (GroupStatus group : overview.plan().groups()) {
            prices.put(group.name(), group.hourlyPrice());
        }
        double total = 0;
        for (NodeDecision node : nodes) {
            Double price = prices.get(node.group());
            if (price == null) {
                return "";
            }
            total += price;
        }
        return String.format(Locale.ROOT, " (costing %,.2f an hour)", total);
    }
}
