package dev.outrigger.testbed.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;

/** Objects as trees, written in tests as YAML. */
public final class Json {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectMapper YAML = new YAMLMapper();

    private Json() {}

    /** One YAML document. */
    public static JsonNode parse(String yaml) {
        return documents(yaml).get(0);
    }

    public static List<JsonNode> documents(String yaml) {
        try {
            return YAML.readerFor(JsonNode.class).<JsonNode>readValues(YAML.createParser(yaml)).readAll().stream()
                    .filter(document -> !document.isNull()
                            && !document.equals(YAML.getNodeFactory().textNode("")))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A reply as a tree; one that is not JSON, such as a health check's, becomes a text node, and a watch an array. */
    static JsonNode reply(HttpResponse<String> response) throws IOException {
        if (response.uri().toString().contains("watch=true")) {
            return JSON.createArrayNode()
                    .addAll(JSON.readerFor(JsonNode.class)
                            .<JsonNode>readValues(response.body())
                            .readAll());
        }
        boolean json = response.headers().firstValue("Content-Type").orElse("").contains("json");
        return json ? JSON.readTree(response.body()) : JSON.getNodeFactory().textNode(response.body());
    }
}
