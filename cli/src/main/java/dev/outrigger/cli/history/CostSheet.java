package dev.outrigger.cli.history;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Sheet;
import dev.outrigger.engine.history.CostReport;
import dev.outrigger.engine.history.CostReport.Line;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.model.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The text and the page of {@code cost}, with the method behind each figure. */
public final class CostSheet {
    private static final int MOST_GAPS = 3;

    /** One breakdown of the report. {@code key} names it in JSON and CSV. */
    record Part(String key, String title, String column, Function<CostReport, List<Line>> lines, String method) {}

    static final List<Part> PARTS = List.of(
            new Part(
                    "groups",
                    "Spend by group",
                    "Group",
                    CostReport::groups,
                    "Each instance counts from its launch to its termination, at the price that Outrigger knew then, after your discounts, reservations and Savings Plans. Disks, traffic and taxes are left out."),
            new Part(
                    "namespaces",
                    "Spend by namespace",
                    "Namespace",
                    CostReport::namespaces,
                    "The sum of each namespace's workloads. Idle spend is in none."),
            new Part(
                    "workloads",
                    "Spend by workload",
                    "Workload",
                    CostReport::workloads,
                    "A pod pays the share of its node that it requests, whatever it uses. A core weighs as much as 7.4 GiB of memory, and a GPU as much as 19 cores."),
            new Part(
                    "idle",
                    "Idle spend, by what holds it",
                    "Reason",
                    CostReport::idle,
                    "The share of each node that no pod requests, split equally among the reasons why the node stays. NotUnderutilized is the spare room on busy nodes."),
            new Part(
                    "savedBySchedules",
                    "Saved by schedules",
                    "Group",
                    CostReport::savedBySchedules,
                    "An estimate. While a window lowers a group's bounds: the nodes that its own minimum, or the pods that the window keeps pending, would have added."),
            new Part(
                    "savedByConsolidation",
                    "Saved by consolidation",
                    "Group",
                    CostReport::savedByConsolidation,
                    "An estimate. Each replacement's hourly saving counts while the cluster costs that much less than before it, for a day at most. For the whole effect, replay the period with simulate."));

    private CostSheet() {}

    public static Sheet of(CostReport report, List<String> readNotices) {
        double idle = CostReport.sum(report.idle());
        List<String> summary = new ArrayList<>(List.of("Recorded: " + Phrases.hours(report.hoursRecorded()) + " of the "
                + Phrases.hours(report.period().hours()) + " hours " + Phrases.period(report.period()) + "."));
        if (report.total() > 0) {
            summary.add("Pods requested " + Phrases.money(report.total() - idle) + ", and " + Phrases.money(idle) + " ("
                    + Phrases.percent(idle / report.total()) + ") was idle. Schedules saved about "
                    + Phrases.money(CostReport.sum(report.savedBySchedules())) + ", and consolidation about "
                    + Phrases.money(CostReport.sum(report.savedByConsolidation())) + ".");
        }
        String headline = report.hoursRecorded() == 0
                ? "Nothing was recorded"
                : report.total() == 0 && !report.unpriced().isEmpty()
                        ? "The nodes' cost is unknown"
                        : "The nodes cost " + (report.unpriced().isEmpty() ? "" : "at least ")
                                + Phrases.money(report.total());
        return new Sheet(
                "cost report",
                headline,
                summary,
                Lists.join(readNotices, missing(report)),
                List.of(
                        plot(
                                "Cost per hour",
                                report,
                                curve("all", report, CostReport.Point::hourlyCost),
                                curve("idle", report, CostReport.Point::hourlyIdle)),
                        plot("Nodes", report, curve("nodes", report, CostReport.Point::nodes))),
                PARTS.stream().map(part -> section(part, report)).toList());
    }

    /** The hours and the prices that the figures lack. */
    public static List<String> missing(CostReport report) {
        List<String> notices = new ArrayList<>();
        if (!report.gaps().isEmpty()) {
            notices.add("No scan recorded "
                    + Phrases.hours(
                            report.gaps().stream().mapToDouble(Period::hours).sum())
                    + " hours, which the figures leave out: "
                    + Phrases.some(report.gaps().stream().map(Phrases::period).toList(), MOST_GAPS) + ".");
        }
        if (!report.unpriced().isEmpty()) {
            notices.add("The figures leave out node-hours that have no price: "
                    + Phrases.some(
                            report.unpriced().stream()
                                    .map(line -> Phrases.hours(line.amount()) + " of " + line.name())
                                    .toList(),
                            MOST_GAPS)
                    + ". List a group under prices to give it one.");
        }
        return notices;
    }

    private static Sheet.Section section(Part part, CostReport report) {
        List<Line> lines = part.lines().apply(report);
        return new Sheet.Section(
                part.title(),
                part.method(),
                List.of(part.column(), ">Amount", ">Of the spend"),
                lines.stream()
                        .map(line -> new Sheet.Row(
                                List.of(
                                        line.name() + (line.detail().isEmpty() ? "" : ": " + line.detail()),
                                        Phrases.money(line.amount()),
                                        report.total() > 0 ? Phrases.percent(line.amount() / report.total()) : ""),
                                line.amount() / lines.get(0).amount()))
                        .toList());
    }

    private static Sheet.Plot plot(String title, CostReport report, Sheet.Curve... curves) {
        return new Sheet.Plot(title, report.period(), report.step(), List.of(curves));
    }

    private static Sheet.Curve curve(String name, CostReport report, Function<CostReport.Point, Double> value) {
        return new Sheet.Curve(name, report.points().stream().map(value).toList());
    }
}
