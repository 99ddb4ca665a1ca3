package dev.outrigger.cli.migration;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.outrigger.engine.model.BadInputException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A configuration made from an installation of Cluster Autoscaler, with all that could not be carried over. */
public final class Migration {
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    /** What every YAML reader takes as it stands. Some would read {@code 8:30} as a number. */
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)(-?[0-9][\\w.]*|[A-Za-z][\\w./=,:-]*\\w)");

    private static final int MAX_KINDS_NAMED = 10;

    private final Source source;
    private final Translation translation;

    private Migration(Source source, List<Object> documents) {
        this.source = source;
        this.translation = new Translation(source);
        documents.forEach(document -> translation.leftBehind.addAll(Trees.repeatedKeys(document)));
    }

    /** From the file's {@link dev.outrigger.runtime.Documents}, among which there must be exactly one autoscaler. */
    public static Migration of(String fileName, List<Object> documents) {
        List<JsonNode> objects =
                documents.stream().map(Trees::of).flatMap(Migration::objectsIn).toList();
        List<Source> sources =
                objects.stream().flatMap(object -> sourcesIn(object, objects)).toList();
        if (sources.isEmpty()) {
            throw new BadInputException(
                    fileName + ": holds no Cluster Autoscaler Deployment, Helm values, Flux HelmRelease,"
                            + " Argo CD Application, OKE add-on JSON or OpenShift ClusterAutoscaler" + kindsIn(objects)
                            + "; try: kubectl -n kube-system get deployment cluster-autoscaler -o yaml");
        }
        if (sources.size() > 1) {
            throw new BadInputException(fileName + ": holds several autoscalers; import one at a time: "
                    + sources.stream().map(Source::description).collect(Collectors.joining("; ")));
        }
        return new Migration(sources.get(0), documents);
    }

    /** An array without kinds stays whole, since the OKE add-on's pairs come as one. */
    private static Stream<JsonNode> objectsIn(JsonNode document) {
        JsonNode items = document.path(0).has("kind") ? document : document.path("items");
        return items.isArray() ? items.valueStream() : Stream.of(document);
    }

    /** Shows a misspelt kind, or that the file is another than the user thinks. */
    private static String kindsIn(List<JsonNode> objects) {
        List<String> kinds = objects.stream()
                .map(object -> object.path("kind").asText())
                .filter(kind -> !kind.isEmpty())
                .distinct()
                .limit(MAX_KINDS_NAMED)
                .toList();
        return kinds.isEmpty() ? "" : " (no autoscaler was found in its " + String.join(", ", kinds) + ")";
    }

    private static Stream<Source> sourcesIn(JsonNode object, List<JsonNode> objectsInFile) {
        return Stream.concat(
                ArgoSource.read(object).stream(),
                OpenShiftSource.read(object)
                        .or(() -> FluxSource.read(object, objectsInFile))
                        .or(() -> DeploymentSource.read(object))
                        .or(() -> AddOnSource.read(object))
                        .or(() -> HelmSource.read(object))
                        .stream());
    }

    /** YAML, with what was left behind and what to check as comments. */
    public String configuration() {
        StringBuilder yaml = new StringBuilder(comment("Imported from " + source.description() + "."));
        translation.given.forEach((key, value) -> yaml.append(entry(key, value)));
        if (!translation.defaults.isEmpty()) {
            yaml.append('\n').append(comment("Its defaults, where Outrigger's differ."));
            translation.defaults.forEach((key, value) -> yaml.append(entry(key, value)));
        }
        if (translation.given.isEmpty() && translation.defaults.isEmpty()) {
            yaml.append("{}\n");
        }
        return yaml.append(comments("Not carried over:", translation.leftBehind))
                .append(comments("To check:", translation.remarks))
                .toString();
    }

    public List<String> leftBehind() {
        return List.copyOf(translation.leftBehind);
    }

    public List<String> remarks() {
        return List.copyOf(translation.remarks);
    }

    private static String entry(String key, Object value) {
        return value instanceof List<?> items
                ? items.stream()
                        .map(item -> "  - " + scalar(item) + "\n")
                        .collect(Collectors.joining("", key + ":\n", ""))
                : key + ": " + scalar(value) + "\n";
    }

    private static String scalar(Object text) {
        try {
            return PLAIN.matcher(text.toString()).matches()
                    ? text.toString()
                    : JSON.writeValueAsString(text).replace("\u007f", "\\u007f");
        } catch (JsonProcessingException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private static String comments(String heading, Collection<String> lines) {
        return lines.isEmpty()
                ? ""
                : lines.stream()
                        .map(line -> comment("- " + line))
                        .collect(Collectors.joining("", "\n" + comment(heading), ""));
    }

    /** A line break in the source's text must not end the comment and become a setting. */
    private static String comment(String text) {
        return "# " + text.replaceAll("[\\p{C}\\p{Z}]+", " ") + "\n";
    }
}
