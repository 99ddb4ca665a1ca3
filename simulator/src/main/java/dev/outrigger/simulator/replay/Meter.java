package dev.outrigger.simulator.replay;

import dev.outrigger.engine.config.Reservation;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.simulator.ScanCompleted;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.replay.ReplayResult.Minute;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Measures a replay from its events. It keeps one record for each minute, and no scan. */
final class Meter {
    private static final long MINUTE = Duration.ofMinutes(1).toMillis();
    private static final double HOUR = 60.0 * MINUTE;
    private static final int MAX_NOTICES = 20;

    private final Timeline timeline;
    private final Demand demand;
    private final Fleet fleet;
    private final Duration warmUp;
    private final Duration length;
    private final Gauge pending;
    private final Set<SimulatedPod> waiting = new HashSet<>();
    private final Set<String> evicted = new HashSet<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private final List<Minute> minutes = new ArrayList<>();

    /** The minute in which the warm-up ends is read in two parts, so that the totals are exact. */
    private Sums minute = Sums.NONE;

    private Sums total = Sums.NONE;
    private long readUntil;
    private int newEvictions;

    /** Sums over some time. An unknown amount of money is NaN, so that any sum with it is unknown too. */
    private record Sums(double hours, double cost, double bound, double nodeHours, int evictions, double podHours) {
        static final Sums NONE = new Sums(0, 0, 0, 0, 0, 0);

        Sums plus(Sums other) {
            return new Sums(
                    hours + other.hours,
                    cost + other.cost,
                    bound + other.bound,
                    nodeHours + other.nodeHours,
                    evictions + other.evictions,
                    podHours + other.podHours);
        }

        Minute means() {
            return new Minute(
                    known(cost / hours), known(bound / hours), nodeHours / hours, evictions, podHours / hours);
        }
    }

    Meter(Timeline timeline, Catalog catalog, Demand demand, Duration warmUp, Duration length) {
        this.timeline = timeline;
        this.demand = demand;
        this.fleet = new Fleet(timeline, catalog);
        this.warmUp = warmUp;
        this.length = length;
        this.pending = new Gauge(timeline);
        if (!catalog.unpricedGroups().isEmpty()) {
            notices.add("there is no hourlyPrice for " + String.join(", ", catalog.unpricedGroups())
                    + ", so a cost or a bound that needs one is unknown");
        }
        int reserved = catalog.terms().reservations().stream()
                .mapToInt(Reservation::nodes)
                .sum();
        if (reserved > 0) {
            notices.add("the cost and the bound leave out " + Words.count(reserved, "reserved node")
                    + ", since reservations have no price in the configuration");
        }
        timeline.listen(this::follow);
        readLater();
    }

    ReplayResult result() {
        return new ReplayResult(
                length,
                warmUp,
                known(total.cost()),
                known(total.bound()),
                total.evictions(),
                total.podHours() * 60,
                fleet.lives(),
                List.copyOf(minutes),
                demand.unplaceable(),
                List.copyOf(notices));
    }

    private void follow(Event event) {
        if (event instanceof ClusterEvent.PodUnschedulable unschedulable) {
            waiting.add(unschedulable.pod());
        } else if (event instanceof ClusterEvent.PodBound bound) {
            waiting.remove(bound.pod());
        } else if (event instanceof ClusterEvent.UnschedulablePodDeleted deleted) {
            waiting.remove(deleted.pod());
        } else if (event instanceof ClusterEvent.PodEvicted eviction) {
            countEviction(eviction.pod());
        } else if (event instanceof CloudEvent.Terminating terminating) {
            terminating.instance().node().ifPresent(node -> node.pods().forEach(this::countEviction));
        } else if (event instanceof ClusterEvent.NodeDeleted deleted) {
            deleted.node().pods().forEach(this::countEviction);
        } else if (event instanceof ScanCompleted completed) {
            completed.scan().notices().forEach(this::note);
        }
        pending.set(waiting.size());
    }

    /** A pod that was already being deleted does not count, and no pod counts twice. */
    private void countEviction(SimulatedPod pod) {
        if (!pod.isDaemon() && pod.isActive() && evicted.add(pod.key())) {
            newEvictions++;
        }
    }

    private void note(Reason notice) {
        if (notice.code() == ReasonCode.CONFIGURATION && notices.size() < MAX_NOTICES) {
            notices.add(notice.message());
        }
    }

    private void readLater() {
        long nextMinute = Math.min((readUntil / MINUTE + 1) * MINUTE, length.toMillis());
        long next = readUntil < warmUp.toMillis() ? Math.min(nextMinute, warmUp.toMillis()) : nextMinute;
        timeline.after(Duration.ofMillis(next - readUntil), () -> read(next, next == nextMinute));
    }

    private void read(long now, boolean endsMinute) {
        double hours = (now - readUntil) / HOUR;
        Sums part = new Sums(
                hours,
                hours * orNaN(fleet.takeHourlyCost()),
                hours * orNaN(demand.takeHourlyBound()),
                hours * fleet.takeMeanNodes(),
                newEvictions,
                hours * pending.takeMean());
        if (readUntil >= warmUp.toMillis()) {
            total = total.plus(part);
        }
        minute = minute.plus(part);
        if (endsMinute) {
            minutes.add(minute.means());
            minute = Sums.NONE;
        }
        newEvictions = 0;
        readUntil = now;
        if (now < length.toMillis()) {
            readLater();
        }
    }

    private static double orNaN(@Nullable Double amount) {
        return amount == null ? Double.NaN : amount;
    }

    private static @Nullable Double known(double amount) {
        return Double.isNaN(amount) ? null : Double.valueOf(amount);
    }
}
