package dev.outrigger.testbed.machineapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The CRDs that Cluster API and OpenShift publish, read from a folder of YAML files, by name. */
record RealCrds(Path folder, Map<String, JsonNode> byName) {
    private static final String RULES = "x-kubernetes-validations";
    private static final Pattern FIELD_IN_RULE = Pattern.compile("(?:self|oldSelf)\\.(\\w+)");

    /** Every other keyword must be equal. */
    private static final Set<String> NOT_COMPARED_AS_VALUES =
            Set.of("description", "properties", "items", "additionalProperties", RULES);

    static RealCrds in(Path folder) {
        Map<String, JsonNode> byName = new HashMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".yaml"))
                    .sorted()
                    .toList()) {
                Json.documents(Files.readString(file)).forEach(crd -> byName.put(Admin.name(crd), crd));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read the CRDs in " + folder, failure);
        }
        return new RealCrds(folder, byName);
    }

    /** The real CRD with only the version of {@code own}. Throws if {@code own} describes any field differently. */
    JsonNode replacing(JsonNode own) {
        String name = Admin.name(own);
        JsonNode ownVersion = own.at("/spec/versions/0");
        ObjectNode version = Stream.ofNullable(byName.get(name))
                .flatMap(crd -> crd.at("/spec/versions").valueStream())
                .filter(candidate -> candidate.path("name").equals(ownVersion.path("name")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        folder + " has no CRD " + name + " with the version " + ownVersion.path("name")))
                .deepCopy();
        List<String> differences = new ArrayList<>();
        compare("", ownVersion.at("/schema/openAPIV3Schema"), version.at("/schema/openAPIV3Schema"), differences);
        if (!differences.isEmpty()) {
            throw new IllegalStateException("the testbed's " + name + " " + ownVersion.path("name")
                    + " differs from that in " + folder + ": " + differences);
        }
        ObjectNode crd = own.deepCopy();
        crd.withArray("/spec/versions").set(0, version.put("served", true).put("storage", true));
        return crd;
    }

    private static void compare(String path, JsonNode own, JsonNode real, List<String> differences) {
        if (real.isMissingNode()) {
            differences.add(path + " does not exist");
            return;
        }
        Set<String> keywords = new TreeSet<>();
        Stream.of(own, real).forEach(schema -> schema.fieldNames().forEachRemaining(keywords::add));
        keywords.removeAll(NOT_COMPARED_AS_VALUES);
        keywords.stream()
                .filter(keyword -> !values(own.path(keyword)).equals(values(real.path(keyword))))
                .forEach(keyword -> differences.add(
                        path + " has " + keyword + " " + real.path(keyword) + ", not " + own.path(keyword)));
        if (own.path(RULES).size() != rulesOnFieldsOf(own, real)) {
            differences.add(path + " has the rules " + real.path(RULES) + ", not " + own.path(RULES));
        }
        own.path("properties")
                .forEachEntry((field, schema) -> compare(
                        path + "." + field, schema, real.path("properties").path(field), differences));
        Stream.of("items", "additionalProperties")
                .filter(own::has)
                .forEach(keyword -> compare(path + "[]", own.path(keyword), real.path(keyword), differences));
    }

    /** CEL rules are only counted here, since one rule has many wordings. {@code CrdValidationTest} shows their effect. */
    private static long rulesOnFieldsOf(JsonNode own, JsonNode real) {
        return real.path(RULES)
                .valueStream()
                .filter(rule -> FIELD_IN_RULE
                        .matcher(rule.path("rule").asText())
                        .results()
                        .allMatch(field -> own.path("properties").has(field.group(1))))
                .count();
    }

    /** The order of {@code required} and {@code enum} does not matter. */
    private static Set<JsonNode> values(JsonNode keyword) {
        return keyword.isArray() ? keyword.valueStream().collect(Collectors.toSet()) : Set.of(keyword);
    }
}
