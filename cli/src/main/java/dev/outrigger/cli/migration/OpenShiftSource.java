package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads OpenShift's {@code ClusterAutoscaler}, and gives the flags that its operator would make of it. */
final class OpenShiftSource {
    private static final Map<String, String> FLAGS = Map.ofEntries(
            Map.entry("balanceSimilarNodeGroups", "balance-similar-node-groups"),
            Map.entry("balancingIgnoredLabels", "balancing-ignore-label"),
            Map.entry("expanders", "expander"),
            Map.entry("ignoreDaemonsetsUtilization", "ignore-daemonsets-utilization"),
            Map.entry("logVerbosity", "v"),
            Map.entry("maxNodeProvisionTime", "max-node-provision-time"),
            Map.entry("maxPodGracePeriod", "max-graceful-termination-sec"),
            Map.entry("podPriorityThreshold", "expendable-pods-priority-cutoff"),
            Map.entry("skipNodesWithLocalStorage", "skip-nodes-with-local-storage"),
            Map.entry("resourceLimits.maxNodesTotal", "max-nodes-total"),
            Map.entry("resourceLimits.cores", "cores-total"),
            Map.entry("resourceLimits.memory", "memory-total"),
            Map.entry("resourceLimits.gpus", "gpu-total"),
            Map.entry("scaleDown.enabled", "scale-down-enabled"),
            Map.entry("scaleDown.cordonNodeBeforeTerminating", "cordon-node-before-terminating"),
            Map.entry("scaleDown.delayAfterAdd", "scale-down-delay-after-add"),
            Map.entry("scaleDown.delayAfterDelete", "scale-down-delay-after-delete"),
            Map.entry("scaleDown.delayAfterFailure", "scale-down-delay-after-failure"),
            Map.entry("scaleDown.unneededTime", "scale-down-unneeded-time"),
            Map.entry("scaleDown.utilizationThreshold", "scale-down-utilization-threshold"),
            Map.entry("scaleUp.newPodScaleUpDelay", "new-pod-scale-up-delay"));
    private static final List<Flag> OPERATOR_DEFAULTS = List.of(
            new Flag("namespace", "openshift-machine-api"),
            new Flag("record-duplicated-events", "true"),
            new Flag("max-bulk-soft-taint-count", "0"),
            new Flag("scale-down-delay-after-delete", "0s"));

    private final List<Flag> flags = new ArrayList<>(List.of(new Flag(Translation.PROVIDER_FLAG, "openshift")));
    private final List<String> leftBehind = new ArrayList<>();

    private OpenShiftSource() {}

    static Optional<Source> read(JsonNode object) {
        if (!object.path("kind").asText().equals("ClusterAutoscaler")) {
            return Optional.empty();
        }
        OpenShiftSource reader = new OpenShiftSource();
        // To the operator, a scaleDown section that does not say it is enabled is disabled.
        if (object.at("/spec/scaleDown").isObject()) {
            reader.flags.add(new Flag("scale-down-enabled", "false"));
        }
        object.path("spec").forEachEntry(reader::field);
        return Optional.of(new Source(
                "OpenShift's ClusterAutoscaler " + object.at("/metadata/name").asText(),
                reader.flags,
                OPERATOR_DEFAULTS,
                reader.leftBehind,
                List.of(
                        "Keep the MachineAutoscaler objects: Outrigger takes its bounds from them.",
                        "The object names no version. For the defaults that came with Cluster Autoscaler 1.33 and 1.34, import"
                                + " the Deployment cluster-autoscaler-default instead.")));
    }

    private void field(String path, JsonNode value) {
        String flag = FLAGS.get(path);
        if (flag == null && value.isObject()) {
            value.forEachEntry((name, inner) -> field(path + "." + name, inner));
        } else if (flag == null) {
            leftBehind.add("spec." + path + ": Outrigger has no such setting.");
        } else if (flag.equals("expander")) {
            flags.add(new Flag(
                    flag,
                    value.valueStream()
                            .map(name -> name.asText()
                                    .replace("LeastWaste", "least-waste")
                                    .toLowerCase(Locale.ROOT))
                            .collect(Collectors.joining(","))));
        } else if (value.isArray()) {
            value.forEach(item -> flags.add(new Flag(flag, text(item))));
        } else {
            flags.add(new Flag(flag, text(value)));
        }
    }

    private static String text(JsonNode value) {
        if (value.isObject()) {
            return (value.has("type") ? value.path("type").asText() + ":" : "")
                    + value.path("min").asText("0") + ":" + value.path("max").asText();
        }
        return switch (value.asText()) {
            case "Enabled" -> "true";
            case "Disabled" -> "false";
            default -> value.asText();
        };
    }
}
