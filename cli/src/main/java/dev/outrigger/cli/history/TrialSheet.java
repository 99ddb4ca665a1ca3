package dev.outrigger.cli.history;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Sheet;
import dev.outrigger.engine.history.TrialReport;
import dev.outrigger.engine.history.TrialReport.Comparison;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** The text and the page of {@code trial}. */
public final class TrialSheet {
    private TrialSheet() {}

    public static Sheet of(TrialReport report, List<String> readNotices) {
        List<Comparison> agreed =
                report.comparisons().stream().filter(Comparison::agreed).toList();
        List<String> notices = new ArrayList<>(readNotices);
        if (report.notJudged() > 0) {
            notices.add("Others removed " + Phrases.count(report.notJudged(), "node")
                    + " outside Outrigger's groups, such as Karpenter's own, on which it had no verdict.");
        }
        long unknown = report.differences().stream()
                .filter(each -> each.costDifference() == null)
                .count();
        if (unknown > 0) {
            notices.add("The sum leaves out " + Phrases.count(unknown, "difference") + " of unknown price or length.");
        }
        String headline = report.hoursObserved() == 0
                ? "No scan observed in this period"
                : "Outrigger agreed in " + Phrases.number(agreed.size()) + " of "
                        + Phrases.count(report.comparisons().size(), "decision");
        double difference = report.costDifference();
        return new Sheet(
                "trial",
                headline,
                List.of(
                        "Observed: " + Phrases.hours(report.hoursObserved()) + " hours "
                                + Phrases.period(report.period()) + ".",
                        "Where it differed, it would have cost " + Phrases.money(Math.abs(difference))
                                + (difference > 0 ? " more." : " less.")
                                + " Each difference is priced alone. For the whole bill, replay the period with simulate --state."),
                notices,
                List.of(),
                List.of(
                        section(
                                "Where they differed",
                                report.differences(),
                                "A negative amount is what Outrigger would have saved. Another choice of nodes counts for as long as the nodes that came stayed. A removal counts until the node went or was needed again."),
                        section(
                                "Where they agreed",
                                agreed,
                                "Scale-ups agree on the same nodes, or on a price within 2%. Removals agree if Outrigger found the node unneeded, and would not have removed it over 15 minutes earlier.")));
    }

    private static Sheet.Section section(String title, List<Comparison> comparisons, String method) {
        return new Sheet.Section(
                title,
                method,
                List.of("Time", "Outrigger would", "The other", ">An hour", ">Hours", ">In all"),
                comparisons.stream()
                        .map(each -> each.agreed()
                                ? Sheet.Row.of(Phrases.time(each.time()), each.outrigger(), each.actual(), "", "", "")
                                : Sheet.Row.of(
                                        Phrases.time(each.time()),
                                        each.outrigger(),
                                        each.actual(),
                                        known(each.hourlyDifference(), Phrases::price),
                                        known(each.hours(), Phrases::hours),
                                        known(each.costDifference(), Phrases::money)))
                        .toList());
    }

    private static String known(@Nullable Double amount, DoubleFunction<String> format) {
        return amount == null ? "unknown" : format.apply(amount);
    }
}
