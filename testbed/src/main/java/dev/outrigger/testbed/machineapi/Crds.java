package dev.outrigger.testbed.machineapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.testbed.cluster.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The CRDs of a release, built from the schemas among this package's resources. With {@code -Dmachine.crds=FOLDER}, the
 * {@link RealCrds} in that folder replace them.
 */
final class Crds {
    static final String INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";

    private static final Map<Release, Map<String, JsonNode>> LOADED = new ConcurrentHashMap<>();

    private Crds() {}

    /** By kind. Each has only the release's version, since no conversion webhook runs. */
    static Map<String, JsonNode> of(Release release) {
        return LOADED.computeIfAbsent(release, Crds::load);
    }

    static String plural(String kind) {
        return kind.toLowerCase(Locale.ROOT) + "s";
    }

    private static Map<String, JsonNode> load(Release release) {
        JsonNode file = resource(release.schemaFile());
        ObjectNode definitions = resource("common.yaml").withObject("/definitions");
        definitions.setAll(file.withObject("/definitions"));
        Map<String, JsonNode> crds = new LinkedHashMap<>();
        file.path("kinds")
                .forEachEntry((group, kinds) -> kinds.forEachEntry((kind, schema) ->
                        crds.put(kind, crd(group, release.version(), kind, resolve(schema, definitions)))));
        String folder = System.getProperty("machine.crds", "");
        if (!folder.isEmpty()) {
            RealCrds real = RealCrds.in(Path.of(folder));
            // The infrastructure template is of no real provider.
            crds.replaceAll(
                    (kind, own) -> own.at("/spec/group").asText().equals(INFRASTRUCTURE) ? own : real.replacing(own));
        }
        return crds;
    }

    private static JsonNode crd(String group, String version, String kind, JsonNode schema) {
        JsonNode crd = Json.parse("""
                metadata: {name: %1$s.%2$s}
                spec:
                  group: %2$s
                  scope: Namespaced
                  names: {kind: %3$s, plural: %1$s}
                  versions:
                  - {name: %4$s, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: %5$s}}
                """.formatted(plural(kind), group, kind, version, schema));
        if (schema.at("/properties/spec/properties").has("replicas")) {
            crd.withObject("/spec/versions/0/subresources/scale")
                    .put("specReplicasPath", ".spec.replicas")
                    .put("statusReplicasPath", ".status.replicas");
        }
        return crd;
    }

    /** Inlines each {@code $ref}, which a CRD may not have. The keywords beside it override the definition's. */
    private static JsonNode resolve(JsonNode schema, JsonNode definitions) {
        if (!(schema instanceof ObjectNode object)) {
            return schema;
        }
        ObjectNode resolved = object.objectNode();
        if (object.has("$ref")) {
            resolved.setAll((ObjectNode)
                    resolve(definitions.required(object.path("$ref").asText()), definitions));
        }
        object.forEachEntry((key, value) -> resolved.set(key, resolve(value, definitions)));
        return resolved.without("$ref");
    }

    private static JsonNode resource(String name) {
        try (InputStream stream = Objects.requireNonNull(Crds.class.getResourceAsStream(name), name)) {
            return Json.parse(new String(stream.readAllBytes(), UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
