package dev.outrigger.runtime.metrics;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.ports.Deadline;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The latest metrics, in Prometheus's text format. One thread may export while others read. */
public final class PrometheusPage implements Measurements.Exporter {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final Map<Instrument, List<Point>> latest = new EnumMap<>(Instrument.class);

    /** A failed scan measures only that it failed, and the other metrics then keep their last values. */
    @Override
    public synchronized void export(Measurements measurements, Settings settings, Deadline deadline) {
        Map<Instrument, List<Point>> measured = measurements.byInstrument();
        if (measured.containsKey(Instrument.LAST_ACTIVITY)) {
            latest.clear();
        }
        latest.putAll(measured);
    }

    public synchronized String text() {
        StringBuilder page = new StringBuilder();
        latest.forEach((instrument, points) -> {
            page.append("# HELP " + instrument.label() + " " + instrument.help() + "\n");
            page.append("# TYPE " + instrument.label() + " "
                    + instrument.type().name().toLowerCase(Locale.ROOT) + "\n");
            points.forEach(point -> write(page, point));
        });
        return page.toString();
    }

    private static void write(StringBuilder page, Point point) {
        String name = point.instrument().label();
        if (point instanceof Point.Amount amount) {
            line(page, name, amount.attributes(), amount.value());
        } else if (point instanceof Point.Histogram histogram) {
            long below = 0;
            for (int index = 0; index < histogram.counts().size(); index++) {
                below += histogram.counts().get(index);
                line(
                        page,
                        name + "_bucket",
                        Map.of(
                                "le",
                                index < histogram.bounds().size()
                                        ? histogram.bounds().get(index).toString()
                                        : "+Inf"),
                        (double) below);
            }
            line(page, name + "_sum", Map.of(), histogram.sum());
            line(page, name + "_count", Map.of(), (double) below);
        }
    }

    private static void line(StringBuilder page, String name, Map<String, String> labels, double value) {
        String pairs = labels.entrySet().stream()
                .map(label -> label.getKey() + "=\""
                        + label.getValue()
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n") + "\"")
                .collect(Collectors.joining(","));
        page.append(name)
                .append(pairs.isEmpty() ? "" : "{" + pairs + "}")
                .append(' ')
                .append(BigDecimal.valueOf(value).stripTrailingZeros().toPlainString())
                .append('\n');
    }
}
