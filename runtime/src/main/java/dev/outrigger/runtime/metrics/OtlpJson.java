package dev.outrigger.runtime.metrics;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** An OTLP export request in its JSON encoding, which has 64-bit integers as strings and enums as numbers. */
final class OtlpJson {
    private static final int CUMULATIVE = 2;

    private final String cluster;
    private final Measurements measurements;

    OtlpJson(String cluster, Measurements measurements) {
        this.cluster = cluster;
        this.measurements = measurements;
    }

    /** The resource names no instance of the function, so that all of them feed the same series. */
    @Override
    public String toString() {
        ObjectNode request = JsonNodeFactory.instance.objectNode();
        ObjectNode resource = request.putArray("resourceMetrics").addObject();
        attributes(resource.putObject("resource"), Map.of("service.name", "outrigger", "service.instance.id", cluster));
        ObjectNode scope = resource.putArray("scopeMetrics").addObject();
        scope.putObject("scope").put("name", "outrigger");
        ArrayNode metrics = scope.putArray("metrics");
        measurements.byInstrument().forEach((instrument, points) -> {
            // With no unit, a backend adds no suffix to the name.
            ObjectNode metric =
                    metrics.addObject().put("name", instrument.label()).put("description", instrument.help());
            ArrayNode dataPoints = (switch (instrument.type()) {
                        case GAUGE -> metric.putObject("gauge");
                        case COUNTER ->
                            metric.putObject("sum")
                                    .put("aggregationTemporality", CUMULATIVE)
                                    .put("isMonotonic", true);
                        case HISTOGRAM -> metric.putObject("histogram").put("aggregationTemporality", CUMULATIVE);
                    })
                    .putArray("dataPoints");
            points.forEach(point -> fill(dataPoints.addObject(), point));
        });
        return request.toString();
    }

    private void fill(ObjectNode json, Point point) {
        // Prometheus drops most of a resource's attributes, so each point names the cluster too.
        Map<String, String> attributes = new HashMap<>(Map.of("cluster", cluster));
        json.put("timeUnixNano", nanoseconds(measurements.time()));
        if (point.instrument().type() != Instrument.Type.GAUGE) {
            json.put("startTimeUnixNano", nanoseconds(measurements.since()));
        }
        if (point instanceof Point.Amount amount) {
            attributes.putAll(amount.attributes());
            json.put("asDouble", amount.value());
        } else if (point instanceof Point.Histogram histogram) {
            json.put("count", Long.toString(histogram.count())).put("sum", histogram.sum());
            histogram.bounds().forEach(json.putArray("explicitBounds")::add);
            histogram.counts().stream().map(String::valueOf).forEach(json.putArray("bucketCounts")::add);
        }
        attributes(json, attributes);
    }

    private static void attributes(ObjectNode owner, Map<String, String> attributes) {
        ArrayNode list = owner.putArray("attributes");
        new TreeMap<>(attributes)
                .forEach((key, value) ->
                        list.addObject().put("key", key).putObject("value").put("stringValue", value));
    }

    private static String nanoseconds(Instant time) {
        return Long.toString(TimeUnit.MILLISECONDS.toNanos(time.toEpochMilli()));
    }
}
