package dev.outrigger.cli.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of Cluster Autoscaler, and those of its defaults that are not the OKE add-on's. */
record Release(String name, int minor) {
    private static final Pattern VERSION = Pattern.compile("(?:^|:)v?(1\\.(\\d{1,3})(?:\\.\\d+)?)[^:/]*$");
    private static final Pattern CHART_VERSION = Pattern.compile("[v=~]?9\\.(\\d{1,3})(\\.(\\d+|[x*]))?");

    /** From a minor version of chart 9 on, the default image's minor version. It has only the steps that change a default. */
    private static final NavigableMap<Integer, Integer> IMAGE_SINCE_CHART =
            new TreeMap<>(Map.of(0, 18, 5, 20, 47, 33, 52, 34));

    private static final Release UNSTATED = new Release("", Integer.MAX_VALUE);

    /** From an image or its tag. One that names no version is taken for the newest. */
    static Release of(String image) {
        Matcher version = VERSION.matcher(image.replaceFirst("@.*", ""));
        return version.find() ? new Release(" " + version.group(1), Integer.parseInt(version.group(2))) : UNSTATED;
    }

    /** From the chart's version, where the values name no image. A range of minor versions is taken for the newest. */
    static Release ofChart(String chartVersion) {
        Matcher version = CHART_VERSION.matcher(chartVersion);
        if (!version.matches()) {
            return UNSTATED;
        }
        int chart = Integer.parseInt(version.group(1));
        return new Release(
                " (chart " + chartVersion + ")",
                IMAGE_SINCE_CHART.floorEntry(chart).getValue());
    }

    List<Flag> defaults() {
        List<Flag> defaults = new ArrayList<>();
        if (minor >= 15) {
            defaults.add(new Flag("scale-down-delay-after-delete", "0s"));
        }
        if (minor < 20) {
            defaults.add(new Flag("daemonset-eviction-for-occupied-nodes", "false"));
        }
        if (minor >= 33) {
            defaults.add(new Flag("expander", "least-waste"));
            defaults.add(new Flag("blocking-system-pod-distruption-timeout", "1h"));
        }
        if (minor >= 34) {
            defaults.add(new Flag("cordon-node-before-terminating", "true"));
        }
        return defaults;
    }

    List<String> remarks() {
        return equals(UNSTATED)
                ? List.of("The source names no version, so the defaults are those of the newest Cluster Autoscaler.")
                : List.of();
    }
}
