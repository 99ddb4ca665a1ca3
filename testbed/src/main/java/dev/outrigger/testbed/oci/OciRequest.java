package dev.outrigger.testbed.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One request as the fake received it. Header names are in lower case. */
public record OciRequest(String method, URI uri, Map<String, String> headers, String body) {
    static OciRequest of(HttpExchange exchange) throws IOException {
        Map<String, String> headers = new TreeMap<>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
        return new OciRequest(
                exchange.getRequestMethod(),
                exchange.getRequestURI(),
                headers,
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    }

    public List<String> parameters(String name) {
        return Stream.ofNullable(uri.getRawQuery())
                .flatMap(query -> Stream.of(query.split("&")))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .toList();
    }

    public Optional<String> parameter(String name) {
        return parameters(name).stream().findFirst();
    }

    public JsonNode json() {
        try {
            return OciReply.JSON.readTree(body);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The part of the path at {@code index}, counting the API's version as 0. */
    String segment(int index) {
        return uri.getPath().split("/", -1)[index + 1];
    }

    boolean failsEtag(String current) {
        return !headers.getOrDefault("if-match", current).equals(current);
    }
}
