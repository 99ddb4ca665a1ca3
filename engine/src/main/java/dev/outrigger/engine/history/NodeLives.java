package dev.outrigger.engine.history;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows when each node was first and last sampled. */
public final class NodeLives implements Consumer<HistoryItem> {

    /**
     * One node's time in the history.
     *
     * @param since its first sample, which is the history's first if the node is older
     * @param until the first sample without it; null if there is none
     */
    public record Life(
            String node,
            String group,
            @Nullable Double hourlyPrice,
            Instant since,
            @Nullable Instant until) {}

    private final Gauges gauges = new Gauges();
    private final List<Life> ended = new ArrayList<>();
    private final Map<String, Life> open = new LinkedHashMap<>();

    @Override
    public void accept(HistoryItem item) {
        if (item instanceof Sample sample) {
            gauges.apply(sample, (series, before, after) -> {
                if (series.kind() == Series.Kind.NODE) {
                    changed(series, after, sample.time());
                }
            });
        }
    }

    private void changed(Series series, @Nullable Double price, Instant time) {
        Life life = open.remove(series.name());
        if (price != null) {
            open.put(
                    series.name(),
                    new Life(
                            series.name(),
                            series.detail(),
                            price == Series.NO_PRICE ? null : price,
                            life == null ? time : life.since(),
                            null));
        } else if (life != null) {
            ended.add(new Life(life.node(), life.group(), life.hourlyPrice(), life.since(), time));
        }
    }

    /** By their first sample. */
    public List<Life> all() {
        return Stream.concat(ended.stream(), open.values().stream())
                .sorted(Comparator.comparing(Life::since).thenComparing(Life::node))
                .toList();
    }
}
