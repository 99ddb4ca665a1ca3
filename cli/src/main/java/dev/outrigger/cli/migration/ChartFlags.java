package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.config.ProviderOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The flags that the cluster-autoscaler chart makes of its values. Each value that becomes a flag is struck off, so
 * that one of an unexpected name or shape is among those that {@link #unused} names.
 */
final class ChartFlags {
    static final List<String> KEYS = List.of(
            "cloudProvider",
            "awsRegion",
            "autoDiscovery",
            "autoscalingGroups",
            "autoscalingGroupsnamePrefix",
            "extraArgs",
            "customArgs");

    private static final String DEFAULT_TAGS =
            "k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/{{ .Values.autoDiscovery.clusterName }}";
    private static final Pattern REFERENCE = Pattern.compile("\\{\\{-?\\s*+\\$?\\.Values((?:\\.\\w++)++)\\s*+-?}}");

    private final JsonNode values;
    private final ObjectNode unused;
    private final String provider;
    private final List<Flag> flags = new ArrayList<>();
    private final List<String> leftBehind = new ArrayList<>();

    /** The namespace is the release's, or empty if that is unknown. */
    ChartFlags(ObjectNode values, String namespace) {
        this.values = values;
        unused = values.deepCopy().retain(KEYS);
        String named = take(unused, "cloudProvider");
        provider = named.isEmpty() ? "aws" : named;
        flags.add(new Flag(Translation.PROVIDER_FLAG, provider));
        namespace(namespace);
        for (JsonNode group : unused.path("autoscalingGroups")) {
            if (group.isObject()) {
                flags.add(new Flag(
                        "nodes", take(group, "minSize") + ":" + take(group, "maxSize") + ":" + take(group, "name")));
            }
        }
        switch (provider) {
            case "aws" -> {
                discoverByTags(unused.path("autoDiscovery"));
                region();
            }
            case "gce" -> unused.path("autoscalingGroupsnamePrefix").forEach(this::discoverByPrefix);
            case "clusterapi" -> discoverMachines(unused.path("autoDiscovery"));
            default -> {}
        }
        arguments();
    }

    List<Flag> flags() {
        return List.copyOf(flags);
    }

    List<String> unused() {
        List<String> paths = new ArrayList<>();
        unused.forEachEntry((key, value) -> findSet(key, value, paths));
        List<String> lines = new ArrayList<>(leftBehind);
        if (!paths.isEmpty()) {
            lines.add(String.join(", ", paths) + ": with cloudProvider " + provider
                    + " and these values, the chart makes no flag of it that Outrigger can use.");
        }
        return lines;
    }

    /** Fills in references to other values. Any other template stays, and is then reported as a placeholder. */
    private String render(String template) {
        return REFERENCE.matcher(template).replaceAll(reference -> {
            String value = values.at(reference.group(1).replace('.', '/')).asText();
            return Matcher.quoteReplacement(value.isEmpty() ? reference.group() : value);
        });
    }

    private void namespace(String ofRelease) {
        boolean inWorkloadCluster = provider.equals("clusterapi")
                && values.path("clusterAPIMode").asText().equals("kubeconfig-incluster");
        String namespace =
                inWorkloadCluster ? values.path("clusterAPIConfigMapsNamespace").asText() : ofRelease;
        if (!namespace.isEmpty()) {
            flags.add(new Flag("namespace", namespace));
        }
    }

    /** From the weakest to the strongest: the chart sets AWS_REGION from awsRegion, and then from extraEnv. */
    private void region() {
        Stream.of(
                        values.at("/extraEnv/AWS_DEFAULT_REGION").asText(),
                        take(unused, "awsRegion"),
                        values.at("/extraEnv/AWS_REGION").asText())
                .filter(region -> !region.isEmpty())
                .forEach(region -> flags.add(new Flag(ProviderOptions.AWS_REGION.key(), render(region))));
    }

    private void discoverByTags(JsonNode discovery) {
        if (take(discovery, "clusterName").isEmpty()) {
            return;
        }
        JsonNode tags = discovery.path("tags");
        if (tags.isMissingNode()) {
            discover("asg:tag=" + DEFAULT_TAGS);
            return;
        }
        // The chart's join takes one text as a list of one.
        List<JsonNode> items = tags.isArray() ? tags.valueStream().toList() : List.of(tags);
        String joined = items.stream()
                .map(tag -> tag.asText().strip())
                .filter(tag -> !tag.isEmpty())
                .collect(Collectors.joining(","));
        // Some of the tags would match more groups than all of them do.
        if (joined.lines().count() != 1 || !items.stream().allMatch(JsonNode::isTextual)) {
            leftBehind.add(
                    "autoDiscovery.tags: it is neither a tag nor a list of tags, so no discovery rule is written."
                            + " Set nodeGroupAutoDiscovery.");
        } else {
            discover("asg:tag=" + joined);
        }
        ((ObjectNode) discovery).remove("tags");
    }

    private void discoverByPrefix(JsonNode group) {
        if (group.isObject()) {
            discover("mig:namePrefix=" + take(group, "name") + ",min=" + take(group, "minSize") + ",max="
                    + take(group, "maxSize"));
        }
    }

    private void discoverMachines(JsonNode discovery) {
        List<String> parts = new ArrayList<>();
        for (String key : List.of("clusterName", "namespace")) {
            String value = take(discovery, key);
            if (!value.isEmpty()) {
                parts.add(key + "=" + value);
            }
        }
        for (JsonNode label : discovery.path("labels")) {
            scalarKeys(label).forEach(key -> parts.add(key + "=" + take(label, key)));
        }
        if (!parts.isEmpty()) {
            discover("clusterapi:" + String.join(",", parts));
        }
    }

    private void discover(String rule) {
        flags.add(new Flag("node-group-auto-discovery", render(rule)));
    }

    private void arguments() {
        JsonNode extra = unused.path("extraArgs");
        // The chart lets a flag repeat as name_1, name_2 and so on.
        scalarKeys(extra).forEach(name -> flags.add(new Flag(name.replaceFirst("_.*", ""), take(extra, name))));
        JsonNode custom = unused.path("customArgs");
        if (custom.isArray() && custom.valueStream().allMatch(JsonNode::isTextual)) {
            flags.addAll(CommandLines.flags(
                    custom.valueStream().map(JsonNode::asText).toList()));
            unused.remove("customArgs");
        }
    }

    private static List<String> scalarKeys(JsonNode mapping) {
        return mapping.propertyStream()
                .flatMap(entry -> entry.getValue().isTextual() ? Stream.of(entry.getKey()) : Stream.empty())
                .toList();
    }

    /** Removes a text from a mapping. Anything else stays, and reads as empty. */
    private static String take(JsonNode parent, String key) {
        return parent instanceof ObjectNode mapping && mapping.path(key).isTextual()
                ? mapping.remove(key).asText()
                : "";
    }

    private static void findSet(String path, JsonNode value, List<String> paths) {
        if (value.isObject()) {
            value.forEachEntry((key, inner) -> findSet(path + "." + key, inner, paths));
        } else if (value.isArray()) {
            value.forEach(item -> findSet(path, item, paths));
        } else if (Trees.isSet(value) && !paths.contains(path)) {
            paths.add(path);
        }
    }
}
