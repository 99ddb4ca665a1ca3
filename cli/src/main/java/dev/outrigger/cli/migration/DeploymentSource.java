package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.config.ProviderOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the Cluster Autoscaler container of a Deployment, or of a bare Pod. */
final class DeploymentSource {
    private static final Pattern AUTOSCALER =
            Pattern.compile("(.*[/-])?cluster-?autoscaler(-(amd64|arm64|s390x|aws|oci))?([:@\\s].*)?", Pattern.DOTALL);
    private static final String OPENSHIFT_GROUP = "machine.openshift.io";

    private DeploymentSource() {}

    static Optional<Source> read(JsonNode object) {
        JsonNode pod =
                object.path("kind").asText().equals("Pod") ? object.path("spec") : object.at("/spec/template/spec");
        return pod.path("containers")
                .valueStream()
                .filter(DeploymentSource::isAutoscaler)
                .findFirst()
                .map(container -> source(object, container));
    }

    private static boolean isAutoscaler(JsonNode container) {
        return Stream.of("/name", "/image", "/command/0")
                .anyMatch(field ->
                        AUTOSCALER.matcher(container.at(field).asText()).matches());
    }

    private static Source source(JsonNode object, JsonNode container) {
        Map<String, String> environment = new LinkedHashMap<>();
        for (JsonNode variable : container.path("env")) {
            if (variable.has("value")) {
                environment.put(
                        variable.path("name").asText(), variable.path("value").asText());
            }
        }
        List<String> command = Stream.concat(
                        container.path("command").valueStream(),
                        container.path("args").valueStream())
                .map(word -> expand(word.asText(), environment))
                .toList();
        List<Flag> flags = new ArrayList<>(List.of(new Flag(Translation.PROVIDER_FLAG, "gce")));
        flags.addAll(CommandLines.flags(command));
        if (OPENSHIFT_GROUP.equals(environment.get("CAPI_GROUP"))) {
            flags.add(new Flag(Translation.PROVIDER_FLAG, "openshift"));
        }
        Optional<String> region = Stream.of("AWS_REGION", "AWS_DEFAULT_REGION")
                .filter(name -> !environment.getOrDefault(name, "").isEmpty())
                .findFirst();
        region.map(environment::get).ifPresent(value -> flags.add(new Flag(ProviderOptions.AWS_REGION.key(), value)));
        Release release = Release.of(container.path("image").asText());
        return new Source(
                "Cluster Autoscaler" + release.name() + ", the "
                        + object.path("kind").asText() + " "
                        + object.at("/metadata/name").asText(),
                flags,
                release.defaults(),
                environmentLeftBehind(container, region),
                release.remarks());
    }

    /** Shows no values, since they may be secret. */
    private static List<String> environmentLeftBehind(JsonNode container, Optional<String> carried) {
        List<String> variables = new ArrayList<>(container
                .path("env")
                .valueStream()
                .map(variable -> variable.path("name").asText())
                .toList());
        carried.ifPresent(variables::remove);
        container.path("envFrom").findValuesAsText("name").forEach(name -> variables.add("from " + name));
        return variables.isEmpty()
                ? List.of()
                : List.of("env " + String.join(", ", variables)
                        + ": the function's region and credentials come from its stack.");
    }

    /** The kubelet replaces {@code $(NAME)} by the variable's value. */
    private static String expand(String word, Map<String, String> environment) {
        return Pattern.compile("\\$\\((\\w+)\\)")
                .matcher(word)
                .replaceAll(reference ->
                        Matcher.quoteReplacement(environment.getOrDefault(reference.group(1), reference.group())));
    }
}
