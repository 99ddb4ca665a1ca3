package dev.outrigger.engine.history;

import java.time.Duration;
import java.util.List;

/**
 * What a cluster cost in a period. Every list of lines has the largest amount first.
 *
 * @param gaps the parts of the period in which no scan took a sample, and which no figure includes
 * @param total the sum of {@code groups}, and also that of {@code workloads} and {@code idle} together
 * @param unpriced node-hours that have no price, by group
 * @param points the means of each {@code step} of the period
 */
public record CostReport(
        Period period,
        double hoursRecorded,
        List<Period> gaps,
        double total,
        List<Line> groups,
        List<Line> nodeHours,
        List<Line> namespaces,
        List<Line> workloads,
        List<Line> idle,
        List<Line> savedBySchedules,
        List<Line> savedByConsolidation,
        List<Line> unpriced,
        Duration step,
        List<Point> points) {

    /** {@code detail} is empty, except for idle spend, where it names the workload or PodDisruptionBudget. */
    public record Line(String name, String detail, double amount) {}

    /** The means are over the time that was recorded, and NaN if none was. */
    public record Point(
            double hoursRecorded,
            double hourlyCost,
            double hourlyIdle,
            double nodes,
            double pendingPods,
            int evictions) {}

    public static double sum(List<Line> lines) {
        return lines.stream().mapToDouble(Line::amount).sum();
    }
}
