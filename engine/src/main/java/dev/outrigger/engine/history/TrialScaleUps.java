package dev.outrigger.engine.history;

import dev.outrigger.engine.history.Series.Kind;
import dev.outrigger.engine.history.TrialReport.Comparison;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the nodes that Outrigger would have added with those that came. */
final class TrialScaleUps {
    /** A scale-up is over after this long with no further node wanted or added. A node of Karpenter's shows only once it has registered. */
    private static final Duration QUIET = Duration.ofMinutes(4);

    /** Choices of other nodes still agree if their prices are this close. */
    private static final double SAME_PRICE = 0.02;

    /** Nodes by group, and what they cost in an hour. */
    private static final class Added {
        final Map<String, Double> nodes = new TreeMap<>();
        double hourly;
        boolean unpriced;

        void add(Added more) {
            more.nodes.forEach((group, count) -> nodes.merge(group, count, Double::sum));
            nodes.values().removeIf(count -> count <= 0);
            hourly += more.hourly;
            unpriced |= more.unpriced;
        }

        double count() {
            return nodes.values().stream().mapToDouble(Double::doubleValue).sum();
        }

        String describe() {
            return nodes.isEmpty()
                    ? "no node"
                    : nodes.entrySet().stream()
                            .map(group -> group.getValue().intValue() + " of " + group.getKey())
                            .collect(Collectors.joining(", "));
        }
    }

    private record ScaleUp(Period time, Added wanted, Added came) {}

    private final List<ScaleUp> scaleUps = new ArrayList<>();

    /** Takes note of how much each figure rose with one sample. */
    void note(Instant time, Map<Series, Double> rises, Map<Series, Double> values) {
        Added wanted = new Added();
        Added came = new Added();
        rises.forEach((series, rise) -> {
            if (series.kind() == Kind.WOULD_ADD) {
                wanted.nodes.put(series.name(), rise);
                wanted.unpriced |= rise > 0 && !values.containsKey(Series.of(Kind.WOULD_ADD_COST, series.name()));
            } else if (series.kind() == Kind.WOULD_ADD_COST) {
                wanted.hourly += rise;
            } else if (series.kind() == Kind.INSTANCES && rise > 0) {
                came.nodes.put(series.name(), rise);
                came.hourly += rises.getOrDefault(Series.of(Kind.COST, series.name()), 0.0);
                came.unpriced |= rises.getOrDefault(Series.of(Kind.UNPRICED, series.name()), 0.0) > 0;
            }
        });
        // What Outrigger wants falls again as nodes arrive, so only a rise is a new wish.
        boolean wantsMore = wanted.hourly == 0 ? wanted.count() > 0 : wanted.hourly > 0;
        if (wantsMore || came.count() > 0) {
            ScaleUp scaleUp = extendedTo(time);
            scaleUp.wanted().add(wantsMore ? wanted : new Added());
            scaleUp.came().add(came);
        }
    }

    private ScaleUp extendedTo(Instant time) {
        boolean goesOn = !scaleUps.isEmpty()
                && time.isBefore(
                        scaleUps.get(scaleUps.size() - 1).time().until().plus(QUIET));
        ScaleUp last = goesOn
                ? scaleUps.remove(scaleUps.size() - 1)
                : new ScaleUp(new Period(time, time), new Added(), new Added());
        ScaleUp extended = new ScaleUp(new Period(last.time().since(), time), last.wanted(), last.came());
        scaleUps.add(extended);
        return extended;
    }

    /** A difference is taken to last as long as the nodes that came did, on average. */
    Stream<Comparison> comparisons(List<NodeLives.Life> lives, Instant end) {
        return scaleUps.stream().map(scaleUp -> {
            Added wanted = scaleUp.wanted();
            Added came = scaleUp.came();
            Period arrivals =
                    new Period(scaleUp.time().since(), scaleUp.time().until().plus(QUIET));
            OptionalDouble hours = lives.stream()
                    .filter(life -> arrivals.contains(life.since()) && came.nodes.containsKey(life.group()))
                    .mapToDouble(
                            life -> new Period(life.since(), Objects.requireNonNullElse(life.until(), end)).hours())
                    .average();
            boolean priced = !wanted.unpriced && !came.unpriced;
            boolean sameNodes = wanted.nodes.equals(came.nodes);
            double difference = sameNodes ? 0 : wanted.hourly - came.hourly;
            return new Comparison(
                    scaleUp.time().since(),
                    TrialReport.Subject.SCALE_UP,
                    sameNodes || (priced && came.hourly > 0 && Math.abs(difference) <= SAME_PRICE * came.hourly),
                    "add " + wanted.describe(),
                    "added " + came.describe(),
                    priced || sameNodes ? Double.valueOf(difference) : null,
                    hours.isPresent() ? Double.valueOf(hours.getAsDouble()) : null);
        });
    }
}
