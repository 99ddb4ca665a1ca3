package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a Flux {@code HelmRelease}, with the objects that it refers to, if they are in the same file. */
final class FluxSource {
    private FluxSource() {}

    static Optional<Source> read(JsonNode object, List<JsonNode> objectsInFile) {
        if (!object.path("kind").asText().equals("HelmRelease")) {
            return Optional.empty();
        }
        JsonNode spec = object.path("spec");
        String ownNamespace = object.at("/metadata/namespace").asText();
        JsonNode chart = chartOf(spec, ownNamespace, objectsInFile);
        String origin = "the Flux HelmRelease " + object.at("/metadata/name").asText();
        HelmValues values = new HelmValues();
        Stream.concat(chart.path("valuesFiles").valueStream(), Stream.of(chart.path("valuesFile")))
                .filter(Trees::isSet)
                .forEach(file -> values.notAtHand("valuesFiles " + file.asText()));
        spec.path("valuesFrom")
                .valueStream()
                .filter(reference -> !Trees.isSet(reference.path("targetPath")))
                .forEach(reference -> follow(reference, ownNamespace, objectsInFile, values));
        values.merge("spec.values of " + origin, spec.path("values"));
        // Flux lets a reference with a target path override even the inline values.
        spec.path("valuesFrom")
                .valueStream()
                .filter(reference -> Trees.isSet(reference.path("targetPath")))
                .forEach(reference -> follow(reference, ownNamespace, objectsInFile, values));
        if (Trees.isSet(spec.path("postRenderers"))) {
            values.notAtHand("postRenderers");
        }
        String name = firstSet(chart.path("chart"), chart.path("name"), chart.path("url"), spec.at("/chartRef/name"));
        if (name.contains("/") && !chart.has("url")) {
            values.notAtHand("the values.yaml in " + name);
        }
        return Optional.of(new ChartRelease(
                        origin,
                        name,
                        firstSet(chart.at("/ref/semver"), chart.at("/ref/tag"), chart.path("version")),
                        Trees.isSet(spec.path("targetNamespace"))
                                ? spec.path("targetNamespace").asText()
                                : ownNamespace,
                        values))
                .filter(ChartRelease::installsAutoscaler)
                .map(HelmSource::of);
    }

    /** The spec of the release's own chart template, or of the HelmChart or OCIRepository that it refers to. */
    private static JsonNode chartOf(JsonNode spec, String namespace, List<JsonNode> objects) {
        JsonNode reference = spec.path("chartRef");
        if (reference.isMissingNode()) {
            // The Helm Operator of Flux 1 has no spec in between.
            return spec.path("chart").has("spec") ? spec.at("/chart/spec") : spec.path("chart");
        }
        return objects.stream()
                .filter(object -> isTarget(object, reference, namespace))
                .map(object -> object.path("spec"))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    private static String firstSet(JsonNode... values) {
        return Stream.of(values)
                .filter(Trees::isSet)
                .map(JsonNode::asText)
                .findFirst()
                .orElse("");
    }

    /** A Secret is never read, so that its content cannot end up in the configuration. */
    private static void follow(JsonNode reference, String namespace, List<JsonNode> objects, HelmValues values) {
        String kind = reference.path("kind").asText();
        String name = reference.findPath("name").asText();
        String target = reference.path("targetPath").asText();
        String place = "valuesFrom " + (kind + " " + name).strip() + (target.isEmpty() ? "" : ", for " + target);
        Optional<String> text = objects.stream()
                .filter(object -> kind.equals("ConfigMap") && isTarget(object, reference, namespace))
                .map(configMap ->
                        configMap.path("data").path(reference.path("valuesKey").asText("values.yaml")))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .findFirst();
        if (text.isEmpty()) {
            values.notAtHand(place);
        } else if (target.isEmpty()) {
            values.mergeText(place, text.get());
        } else {
            values.set(target, text.get().replaceFirst("^(['\"])(.*)\\1$", "$2"));
        }
    }

    /** Manifests in a repository often leave the namespace to Kustomize. */
    private static boolean isTarget(JsonNode object, JsonNode reference, String ofRelease) {
        String namespace = reference.path("namespace").asText(ofRelease);
        String own = object.at("/metadata/namespace").asText();
        return object.path("kind").equals(reference.path("kind"))
                && object.at("/metadata/name").equals(reference.path("name"))
                && (own.isEmpty() || namespace.isEmpty() || own.equals(namespace));
    }
}
