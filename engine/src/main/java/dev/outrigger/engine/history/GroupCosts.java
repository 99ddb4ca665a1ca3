package dev.outrigger.engine.history;

import dev.outrigger.engine.cluster.Spend.Instances;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.config.PaymentTerms.Usage;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.Action;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What each group costs in an hour once a scan's launches and terminations are made, after reservations, Savings Plans and discounts. */
final class GroupCosts {
    /** Stands for a group's name, for the commitments of Savings Plans while none of their groups has an instance. */
    private static final String UNUSED_COMMITMENT = "(unused Savings Plans)";

    private final Map<String, Instances> instances;
    private final Map<String, Double> hourlyByNode;
    private final Map<String, Double> paid;

    GroupCosts(FinishedScan scan) {
        instances = new TreeMap<>(scan.plan().spend().groups());
        hourlyByNode = new HashMap<>(scan.plan().spend().hourlyByNode());
        scan.report().actions().forEach(action -> count(action, scan.report()));

        PaymentTerms terms = new PaymentTerms(scan.inputs().settings());
        Map<String, Usage> usage = new TreeMap<>();
        instances.forEach((group, own) -> usage.put(group, own.priced()));
        paid = terms.hourlyOnTopByGroup(usage);
        // The commitments are shared among the groups that they may cover, by list price.
        List<String> covered = terms.savingsPlans().stream()
                .flatMap(plan -> plan.groups().stream())
                .distinct()
                .toList();
        double list = covered.stream().mapToDouble(group -> of(group).hourly()).sum();
        if (list > 0) {
            covered.forEach(group ->
                    paid.merge(group, terms.hourlyCommitment() * of(group).hourly() / list, Double::sum));
        } else if (terms.hourlyCommitment() > 0) {
            paid.put(UNUSED_COMMITMENT, terms.hourlyCommitment());
        }
    }

    /** What is paid for each group. */
    Map<String, Double> paid() {
        return paid;
    }

    Instances of(String group) {
        return instances.getOrDefault(group, Instances.NONE);
    }

    /** Null if the node has no price, or its instance is terminating. */
    @Nullable
    Double listPrice(String node) {
        return hourlyByNode.get(node);
    }

    /** The node's part of what is paid for its group. */
    double paidFor(String node, String group) {
        double list = of(group).hourly();
        return list <= 0 ? 0 : hourlyByNode.getOrDefault(node, 0.0) * paid.getOrDefault(group, 0.0) / list;
    }

    private void count(Action action, Report report) {
        Instances before = of(action.group());
        Double usual =
                before.priced().nodes() > 0 ? Double.valueOf(before.priced().price()) : null;
        if (action.kind() == Action.Kind.GREW && !isAlreadyPaid(action.group(), report)) {
            Double price = report.priceOfNewNode(action.group()).orElse(usual);
            instances.put(
                    action.group(),
                    before.plus(action.count(), price, before.priced().onDemandShare()));
        } else if ((action.kind() == Action.Kind.TERMINATED || action.kind() == Action.Kind.UNREGISTERED_TERMINATED)
                && before.count() > 0) {
            Double own = hourlyByNode.remove(action.subject());
            instances.put(
                    action.group(),
                    before.plus(
                            -1,
                            own != null || before.unpriced() > 0 ? own : usual,
                            before.priced().onDemandShare()));
        }
    }

    /** A target that is raised to match the group's instances launches nothing. */
    private boolean isAlreadyPaid(String group, Report report) {
        return report.changes().resizes().stream()
                .anyMatch(resize -> resize.group().equals(group) && of(group).count() >= resize.to());
    }
}
