package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Reads the values of the cluster-autoscaler chart, and gives the flags that the chart would make of them. */
final class HelmSource {
    private static final List<String> FLAG_VALUES = List.of(
            "cloudProvider",
            "autoDiscovery",
            "autoscalingGroups",
            "autoscalingGroupsnamePrefix",
            "extraArgs",
            "customArgs");
    private static final List<String> DEFAULT_TAGS = List.of(
            "k8s.io/cluster-autoscaler/enabled", "k8s.io/cluster-autoscaler/{{ .Values.autoDiscovery.clusterName }}");

    private HelmSource() {}

    static Optional<Source> read(JsonNode document) {
        JsonNode values = document.has("cluster-autoscaler") ? document.path("cluster-autoscaler") : document;
        if (FLAG_VALUES.stream().noneMatch(values::has)) {
            return Optional.empty();
        }
        Release release = Release.of(values.at("/image/tag").asText());
        List<String> remarks = new ArrayList<>(release.remarks());
        if (values.path("expanderPriorities").size() > 0
                || !values.path("expanderPriorities").asText().isEmpty()) {
            remarks.add(
                    "expanderPriorities became the ConfigMap cluster-autoscaler-priority-expander, which Outrigger reads too."
                            + " Keep it when you uninstall the release, and set namespace if it is not in kube-system.");
        }
        List<String> others = values.propertyStream()
                .filter(entry -> entry.getValue().size() > 0
                        || !entry.getValue().asText().isEmpty())
                .map(Map.Entry::getKey)
                .filter(key -> !FLAG_VALUES.contains(key) && !key.equals("image") && !key.equals("expanderPriorities"))
                .toList();
        return Optional.of(new Source(
                "the Helm values of Cluster Autoscaler" + release.name(),
                flags(values),
                release.defaults(),
                others.isEmpty()
                        ? List.of()
                        : List.of(
                                String.join(", ", others)
                                        + ": the function's size, region and credentials come from its stack, and it has no pod."),
                remarks));
    }

    private static List<Flag> flags(JsonNode values) {
        String provider = values.path("cloudProvider").asText("aws");
        List<Flag> flags = new ArrayList<>(List.of(new Flag(Translation.PROVIDER_FLAG, provider)));
        for (JsonNode group : values.path("autoscalingGroups")) {
            flags.add(new Flag(
                    "nodes",
                    group.path("minSize").asText() + ":" + group.path("maxSize").asText() + ":"
                            + group.path("name").asText()));
        }
        discovery(provider, values).forEach(rule -> flags.add(new Flag("node-group-auto-discovery", rule)));
        // The chart lets a flag repeat as name_1, name_2 and so on.
        values.path("extraArgs")
                .forEachEntry((name, value) -> flags.add(new Flag(name.replaceFirst("_.*", ""), value.asText())));
        flags.addAll(CommandLines.flags(texts(values.path("customArgs"))));
        return flags;
    }

    private static List<String> discovery(String provider, JsonNode values) {
        JsonNode discovery = values.path("autoDiscovery");
        String cluster = discovery.path("clusterName").asText();
        return switch (provider) {
            case "aws" -> {
                String tags = String.join(
                        ",", discovery.path("tags").isEmpty() ? DEFAULT_TAGS : texts(discovery.path("tags")));
                yield cluster.isEmpty()
                        ? List.of()
                        : List.of("asg:tag="
                                + tags.replaceAll(
                                        "\\{\\{\\s*\\.Values\\.autoDiscovery\\.clusterName\\s*}}",
                                        Matcher.quoteReplacement(cluster)));
            }
            case "gce" ->
                values.path("autoscalingGroupsnamePrefix")
                        .valueStream()
                        .map(group -> "mig:namePrefix=" + group.path("name").asText() + ",min="
                                + group.path("minSize").asText() + ",max="
                                + group.path("maxSize").asText())
                        .toList();
            case "clusterapi" -> {
                List<String> parts = new ArrayList<>();
                Stream.of("clusterName", "namespace")
                        .filter(key -> !discovery.path(key).asText().isEmpty())
                        .forEach(
                                key -> parts.add(key + "=" + discovery.path(key).asText()));
                discovery
                        .path("labels")
                        .forEach(label -> label.forEachEntry((key, value) -> parts.add(key + "=" + value.asText())));
                yield parts.isEmpty() ? List.of() : List.of("clusterapi:" + String.join(",", parts));
            }
            default -> List.of();
        };
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}
