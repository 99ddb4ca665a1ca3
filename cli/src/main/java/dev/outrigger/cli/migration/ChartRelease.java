package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One installation of a Helm chart. What the file does not say is an empty text.
 *
 * @param origin what installs it, such as {@code the Flux HelmRelease scaler}
 * @param chart the chart's name, or its path in a repository
 */
record ChartRelease(String origin, String chart, String chartVersion, String namespace, HelmValues values) {
    private static final Pattern CHART = Pattern.compile("(.*[/-])?cluster-autoscaler(-chart)?/?");

    static boolean namesAutoscaler(String chart) {
        return CHART.matcher(chart).matches();
    }

    /** The key under which a parent chart holds the autoscaler's values: the chart's name, or an alias that ends in it. */
    static Optional<String> subchartIn(JsonNode values) {
        return values.propertyStream()
                .filter(entry ->
                        namesAutoscaler(entry.getKey()) && entry.getValue().isObject())
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Many charts have {@code extraArgs} or {@code cloudProvider}, so those keys do not count. */
    boolean installsAutoscaler() {
        JsonNode tree = values.tree();
        return namesAutoscaler(chart)
                || subchartIn(tree).isPresent()
                || Stream.of("/autoDiscovery/clusterName", "/autoscalingGroups", "/autoscalingGroupsnamePrefix")
                        .anyMatch(pointer -> Trees.isSet(tree.at(pointer)));
    }
}
