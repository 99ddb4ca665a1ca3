package dev.outrigger.acceptance.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The log lines and the embedded metrics among all that a function printed. */
record FunctionOutput(List<JsonNode> lines, List<JsonNode> metrics) {
    static FunctionOutput of(String output) {
        Map<Boolean, List<JsonNode>> documents = output.lines()
                .filter(line -> line.startsWith("{"))
                .map(Stack::parse)
                .collect(Collectors.partitioningBy(document -> document.has("_aws")));
        return new FunctionOutput(documents.get(false), documents.get(true));
    }

    List<JsonNode> events(String event) {
        return lines.stream()
                .filter(line -> line.path("event").asText().equals(event))
                .toList();
    }

    /** The values that CloudWatch would file under the metric that an alarm watches. */
    List<Integer> valuesFor(JsonNode alarm) {
        String name = alarm.get("MetricName").asText();
        JsonNode dimension = alarm.get("Dimensions").get(0);
        return metrics.stream()
                .filter(document -> {
                    JsonNode directive = document.at("/_aws/CloudWatchMetrics/0");
                    return directive.get("Namespace").equals(alarm.get("Namespace"))
                            && directive.get("Dimensions").toString().equals("[[" + dimension.get("Name") + "]]")
                            && directive.get("Metrics").findValuesAsText("Name").contains(name)
                            && dimension
                                    .get("Value")
                                    .equals(document.get(dimension.get("Name").asText()));
                })
                .map(document -> document.get(name).asInt())
                .toList();
    }
}
