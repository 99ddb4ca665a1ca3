package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a release of the cluster-autoscaler chart, and accounts for each of its values. */
final class HelmSource {
    private static final List<String> READ_HERE = List.of("image", "expanderPriorities");

    private HelmSource() {}

    /** Reads a plain values file. */
    static Optional<Source> read(JsonNode document) {
        JsonNode own = ChartRelease.subchartIn(document).map(document::path).orElse(document);
        if (ChartFlags.KEYS.stream().noneMatch(own::has)) {
            return Optional.empty();
        }
        HelmValues values = new HelmValues();
        values.merge("the values", document);
        return Optional.of(of(new ChartRelease("the Helm values", "", "", "", values)));
    }

    static Source of(ChartRelease chart) {
        ObjectNode all = chart.values().tree();
        String subchart = ChartRelease.subchartIn(all).orElse("");
        boolean isSubchart = !subchart.isEmpty();
        ObjectNode values = isSubchart ? all.withObjectProperty(subchart) : all;
        ChartFlags flags = new ChartFlags(values, chart.namespace());
        // A parent chart's version says nothing about the image.
        Release release = Trees.isSet(values.at("/image/tag")) || isSubchart
                ? Release.of(values.at("/image/tag").asText())
                : Release.ofChart(ChartRelease.namesAutoscaler(chart.chart()) ? chart.chartVersion() : "");

        List<String> leftBehind = new ArrayList<>(chart.values().leftBehind());
        leftBehind.addAll(flags.unused());
        List<String> others = setKeys(values).stream()
                .filter(key -> !ChartFlags.KEYS.contains(key) && !READ_HERE.contains(key))
                .toList();
        if (!others.isEmpty()) {
            leftBehind.add(String.join(", ", others)
                    + ": the function's size, region and credentials come from its stack, and it has no pod.");
        }
        List<String> ofParent = setKeys(all).stream()
                .filter(key -> isSubchart && !key.equals(subchart))
                .toList();
        if (!ofParent.isEmpty()) {
            leftBehind.add(
                    String.join(", ", ofParent) + ": only the values under " + subchart + " are the autoscaler's.");
        }
        return new Source(
                chart.origin() + " of Cluster Autoscaler" + release.name(),
                flags.flags(),
                release.defaults(),
                leftBehind,
                remarks(values, release));
    }

    private static List<String> remarks(JsonNode values, Release release) {
        List<String> remarks = new ArrayList<>(release.remarks());
        if (Trees.isSet(values.path("expanderPriorities"))) {
            remarks.add(
                    "expanderPriorities became the ConfigMap cluster-autoscaler-priority-expander, which Outrigger reads too."
                            + " Keep it when you uninstall the release, and set namespace if it is not in kube-system.");
        }
        if (values.path("clusterAPIMode").asText().matches("kubeconfig-.*|incluster-kubeconfig")) {
            remarks.add("clusterAPIMode puts the Machines and the nodes in two clusters. Connect Outrigger to the"
                    + " management cluster, and set separateWorkloadCluster.");
        }
        return remarks;
    }

    private static List<String> setKeys(JsonNode mapping) {
        return mapping.propertyStream()
                .filter(entry -> Trees.isSet(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
