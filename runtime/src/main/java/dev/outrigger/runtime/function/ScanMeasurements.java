package dev.outrigger.runtime.function;

import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.report.NodeCounts;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Totals;
import dev.outrigger.runtime.metrics.Instrument;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.runtime.metrics.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Reads each {@link Instrument} from a scan. Those that the cloud's own metrics have too are taken from those, so that the two agree. */
final class ScanMeasurements {
    /** Cluster Autoscaler's three reasons, which are always there so that a first removal shows as an increase. */
    private static final Map<String, String> USUAL_REASONS =
            Map.of("underused", "underutilized", "empty", "empty", "unready", "unready");

    private ScanMeasurements() {}

    static Measurements ofFailure(List<Metric.Value> values, Instant now) {
        return new Measurements(
                now, now, values.stream().flatMap(ScanMeasurements::pointOf).toList());
    }

    static Measurements of(ScanResult.Completed scan, List<Metric.Value> values, Instant now) {
        Report report = scan.report();
        Totals totals = Objects.requireNonNullElse(scan.state().totals(), Totals.startingAt(now));
        NodeCounts nodes = NodeCounts.of(report.nodes(), report.groups());
        List<Point> points = new ArrayList<>(
                values.stream().flatMap(ScanMeasurements::pointOf).toList());
        points.addAll(List.of(
                Instrument.LAST_ACTIVITY.of("activity", "main", (double) now.getEpochSecond()),
                Instrument.SAFE_TO_AUTOSCALE.of(report.outage() ? 0 : 1),
                Instrument.NODE_GROUPS.of(
                        "node_group_type", "autoscaled", report.groups().size()),
                Instrument.NODES.of("state", "ready", nodes.ready()),
                Instrument.NODES.of("state", "unready", nodes.unready()),
                Instrument.NODES.of("state", "notStarted", nodes.starting()),
                Instrument.NODES.of("state", "unregistered", nodes.unregistered()),
                Instrument.NODES.of("state", "longUnregistered", (double) nodes.longUnregistered()),
                due("drifted", report, RollStatus::drifted),
                due("expired", report, RollStatus::expired),
                due("faulty", report, RollStatus::faulty),
                due("interrupted", report, RollStatus::interrupted),
                Instrument.SCALED_UP.of((double) totals.nodesAdded()),
                Instrument.FAILED_SCALE_UPS.of("reason", "cloudProviderError", (double) totals.failedScaleUps()),
                Instrument.EVICTED_PODS.of("eviction_result", "succeeded", (double) totals.evictions()),
                new Point.Histogram(Instrument.TIME_TO_SCHEDULE, Totals.WAIT_BOUNDS, totals.waits(), (double)
                        totals.secondsWaited())));
        Stream.concat(USUAL_REASONS.keySet().stream(), totals.nodesRemoved().keySet().stream())
                .distinct()
                .sorted()
                .forEach(reason -> points.add(
                        Instrument.SCALED_DOWN.of("reason", USUAL_REASONS.getOrDefault(reason, reason), (double)
                                totals.nodesRemoved().getOrDefault(reason, 0L))));
        scan.finished()
                .hourlyCosts()
                .forEach((group, hourly) -> points.add(Instrument.HOURLY_COST.of("node_group", group, hourly)));
        return new Measurements(now, totals.since(), points);
    }

    private static Point due(String cause, Report report, ToIntFunction<RollStatus> nodes) {
        return Instrument.DUE_NODES.of(
                "cause", cause, report.rolls().stream().mapToInt(nodes).sum());
    }

    private static Stream<Point> pointOf(Metric.Value value) {
        double amount = (double) value.amount();
        String group = String.valueOf(value.group());
        return Stream.ofNullable(
                switch (value.metric()) {
                    case SCAN_SUCCEEDED -> Instrument.SCAN_SUCCEEDED.of(amount);
                    case HALTED -> Instrument.HALTED.of(amount);
                    case BAD_CONFIGURATION -> Instrument.BAD_CONFIGURATION.of(amount);
                    case FAILING_GROUPS -> Instrument.FAILING_GROUPS.of(amount);
                    case PENDING_PODS -> Instrument.UNSCHEDULABLE_PODS.of("type", "unschedulable", amount);
                    case LONGEST_PENDING -> Instrument.LONGEST_PENDING.of(amount);
                    case UNNEEDED_NODES -> Instrument.UNNEEDED_NODES.of(amount);
                    case BLOCKED_NODES -> Instrument.BLOCKED_NODES.of(amount);
                    case SCAN_TIME -> Instrument.SCAN_TIME.of(amount / 1000);
                    case MEMORY -> Instrument.MEMORY.of(amount * (1 << 20));
                    case GROUP_MIN -> Instrument.GROUP_MIN.of("node_group", group, amount);
                    case GROUP_MAX -> Instrument.GROUP_MAX.of("node_group", group, amount);
                    case GROUP_TARGET -> Instrument.GROUP_TARGET.of("node_group", group, amount);
                    case NODES, DUE_NODES, ACTIONS, FAILURES, GROUP_FAILURES -> null;
                });
    }
}
