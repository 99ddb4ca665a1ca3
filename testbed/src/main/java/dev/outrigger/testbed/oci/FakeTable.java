package dev.outrigger.testbed.oci;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One NoSQL table with the columns {@code id} and {@code document}. */
public final class FakeTable {
    private static final int MAX_ROW_BYTES = 512 * 1024;

    /** The API's reference leaves open how an absent row and a stale etag are reported. */
    public enum Dialect {
        /** 200 with no value, and 200 with no version. */
        IN_BODY,
        /** 404, and 412. */
        BY_STATUS
    }

    private record Stored(JsonNode value, String etag) {}

    private final String id;
    private final Map<String, Stored> rows = new HashMap<>();
    private final Map<String, Integer> daysToLive = new HashMap<>();
    private Dialect dialect = Dialect.IN_BODY;

    FakeTable(String id) {
        this.id = id;
    }

    public String id() {
        return id;
    }

    public synchronized FakeTable withDialect(Dialect value) {
        dialect = value;
        return this;
    }

    public synchronized void store(String key, String document) {
        store(key, OciReply.JSON.createObjectNode().put("id", key).put("document", document));
    }

    /** By key, as the latest write gave them. Zero is for ever. */
    public synchronized Map<String, Integer> daysToLive() {
        return Map.copyOf(daysToLive);
    }

    public synchronized void clear() {
        rows.clear();
    }

    public synchronized boolean isEmpty() {
        return rows.isEmpty();
    }

    synchronized OciReply getRow(OciRequest request) {
        Stored row = rows.get(request.parameter("key").orElse("").replaceFirst("^id:", ""));
        // An eventually consistent read may miss any write, and here it always does.
        if (row == null || !request.parameter("consistency").orElse("").equals("ABSOLUTE")) {
            return dialect == Dialect.BY_STATUS ? OciReply.NOT_FOUND : OciReply.json(200, Map.of());
        }
        return OciReply.json(200, Map.of("value", row.value())).with("etag", row.etag());
    }

    synchronized OciReply updateRow(OciRequest request) {
        JsonNode details = request.json();
        JsonNode value = details.path("value");
        if (value.size() != 2
                || !value.has("id")
                || !value.has("document")
                || value.toString().length() > MAX_ROW_BYTES) {
            return OciReply.error(400, "InvalidParameter", "The row does not fit the table");
        }
        Stored row = rows.get(value.path("id").asText());
        if (request.failsEtag(row == null ? "" : row.etag())) {
            OciReply byStatus = row == null ? OciReply.NOT_FOUND : OciReply.STALE;
            return dialect == Dialect.BY_STATUS ? byStatus : notWritten(row);
        }
        if (details.path("option").asText().equals(row == null ? "IF_PRESENT" : "IF_ABSENT")) {
            return notWritten(row);
        }
        String etag = store(value.path("id").asText(), value);
        daysToLive.put(value.path("id").asText(), details.path("ttl").asInt());
        return OciReply.json(200, Map.of("version", "version-" + etag)).with("etag", etag);
    }

    private String store(String key, JsonNode value) {
        String etag = UUID.randomUUID().toString();
        rows.put(key, new Stored(value, etag));
        return etag;
    }

    private static OciReply notWritten(@Nullable Stored existing) {
        return existing == null
                ? OciReply.json(200, Map.of())
                : OciReply.json(200, Map.of("existingVersion", "version-" + existing.etag()))
                        .with("etag", existing.etag());
    }
}
