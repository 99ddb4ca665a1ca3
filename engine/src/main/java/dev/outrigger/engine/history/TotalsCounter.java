package dev.outrigger.engine.history;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Adds an acting scan to the stored {@link Totals}. */
final class TotalsCounter {
    /** A new node's pods are counted this long after it is ready, when the scheduler has bound them. */
    private static final Duration BINDING_TIME = Duration.ofMinutes(1);

    /** A node that turns ready later than this after it registered has recovered, and is not new. */
    private static final Duration LONGEST_START = Duration.ofMinutes(20);

    private TotalsCounter() {}

    static Totals after(FinishedScan scan) {
        Instant now = scan.report().now();
        Totals before = Objects.requireNonNullElse(scan.state().totals(), Totals.startingAt(now));
        List<Entry> entries = scan.report().actions().isEmpty() ? List.of() : scan.entries();
        Map<String, Long> removed = new TreeMap<>(before.nodesRemoved());
        entries.stream()
                .filter(entry -> entry.is(Action.Kind.TERMINATED))
                .forEach(entry -> removed.merge(Objects.requireNonNullElse(entry.reason(), "unknown"), 1L, Long::sum));

        Instant until = now.minus(BINDING_TIME);
        List<Long> seconds = waits(scan.report().cluster(), new Period(before.waitsUntil(), until));
        List<Long> waits = new ArrayList<>(before.waits());
        for (long wait : seconds) {
            int bucket = (int)
                    Totals.WAIT_BOUNDS.stream().filter(bound -> wait > bound).count();
            waits.set(bucket, waits.get(bucket) + 1);
        }
        return new Totals(
                before.since(),
                before.nodesAdded()
                        + scan.report().actions(Action.Kind.GREW).stream()
                                .mapToLong(Action::count)
                                .sum(),
                removed,
                before.failedScaleUps()
                        + count(entries, Action.Kind.GROWTH_FAILED)
                        + count(entries, Action.Kind.CAPACITY_CANCELLED),
                before.evictions() + count(entries, Action.Kind.POD_EVICTED),
                waits,
                before.secondsWaited()
                        + seconds.stream().mapToLong(Long::longValue).sum(),
                until);
    }

    private static long count(List<Entry> entries, Action.Kind kind) {
        return entries.stream().filter(entry -> entry.is(kind)).count();
    }

    /** For each pod that was there before its new node was ready, the seconds between the two. */
    private static List<Long> waits(Cluster cluster, Period readyIn) {
        Map<String, Instant> ready = cluster.nodes().stream()
                .filter(node -> node.ready()
                        && readyIn.contains(node.readinessSince())
                        && node.readinessSince().isBefore(node.created().plus(LONGEST_START)))
                .collect(Collectors.toMap(Node::name, Node::readinessSince, (first, repeat) -> first));
        return ready.isEmpty()
                ? List.of()
                : cluster.pods().stream()
                        .filter(pod -> !pod.belongsToNode() && ready.containsKey(pod.nodeName()))
                        .map(pod -> Duration.between(pod.created(), ready.get(pod.nodeName()))
                                .toSeconds())
                        .filter(seconds -> seconds > 0)
                        .toList();
    }
}
