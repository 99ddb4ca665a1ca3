package dev.outrigger.runtime.metrics;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.ports.Deadline;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The metrics of one invocation.
 *
 * @param since when the counters began
 */
public record Measurements(Instant time, Instant since, List<Point> points) {

    /** Takes the metrics somewhere. A failure is logged, and fails no scan. */
    @FunctionalInterface
    public interface Exporter {
        Exporter NONE = (measurements, settings, deadline) -> {};

        void export(Measurements measurements, Settings settings, Deadline deadline);
    }

    public Map<Instrument, List<Point>> byInstrument() {
        return points.stream()
                .collect(Collectors.groupingBy(
                        Point::instrument, () -> new EnumMap<>(Instrument.class), Collectors.toList()));
    }
}
