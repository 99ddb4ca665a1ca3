package dev.outrigger.store.ocinosql;

import com.oracle.bmc.nosql.NosqlClient;
import com.oracle.bmc.nosql.model.UpdateRowDetails;
import com.oracle.bmc.nosql.requests.GetRowRequest;
import com.oracle.bmc.nosql.requests.GetTableRequest;
import com.oracle.bmc.nosql.requests.UpdateRowRequest;
import com.oracle.bmc.nosql.responses.GetRowResponse;
import com.oracle.bmc.nosql.responses.UpdateRowResponse;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Diagnosable;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import dev.outrigger.oci.Call;
import dev.outrigger.oci.OciSession;
import dev.outrigger.oci.Ocid;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stores the state document in one row of an OCI NoSQL table. Writes are conditional on the row's etag. */
public final class NoSqlStore implements DocumentStore, Diagnosable {
    /** A primary key holds at most 64 bytes, too few for a cluster's OCID, so each cluster has its own table. */
    private static final String KEY = "state";

    private static final String PAGE = "history-";
    private static final String KEY_COLUMN = "id";
    private static final String DOCUMENT_COLUMN = "document";

    /** The largest document whose Base64 encoding fits in a 512 KB row. */
    private static final int MAX_DOCUMENT_BYTES = 380_000;

    private final OciSession session;
    private final NosqlClient client;
    private final String table;

    /** {@code table} is an OCID. The stack creates it, with the string columns {@code id} and {@code document}. */
    public NoSqlStore(OciSession session, String table) {
        this.table = Ocid.require(table, "nosqltable");
        this.session = session;
        this.client = session.client(NosqlClient.builder());
    }

    @Override
    public Optional<Document> read(Deadline deadline) {
        return read(
                KEY,
                () -> requireTable(deadline),
                column -> decode(column)
                        .orElseThrow(
                                () -> new BadInputException(
                                        location()
                                                + " is not Outrigger's state; delete the row to reset the state, which restarts the timers")),
                deadline);
    }

    @Override
    public Optional<String> replace(@Nullable String expected, byte[] bytes, Deadline deadline) {
        return replace(KEY, expected, bytes, UpdateRowDetails.builder(), deadline);
    }

    /** The pages are further rows of the table, each with a time to live. */
    @Override
    public HistoryStore history() {
        return new HistoryStore() {
            @Override
            public Optional<Document> read(PageId page, Deadline deadline) {
                return NoSqlStore.this.read(
                        PAGE + page, () -> {}, column -> decode(column).orElse(new byte[0]), deadline);
            }

            @Override
            public Optional<String> replace(
                    PageId page, @Nullable String expected, byte[] bytes, Duration retention, Deadline deadline) {
                // The time to live counts in whole days from the write.
                return NoSqlStore.this.replace(
                        PAGE + page,
                        expected,
                        bytes,
                        UpdateRowDetails.builder().ttl((int) retention.toDays() + 1),
                        deadline);
            }
        };
    }

    private Optional<Document> read(
            String key, Runnable onNotFound, Function<@Nullable Object, byte[]> decoder, Deadline deadline) {
        GetRowRequest request = GetRowRequest.builder()
                .tableNameOrId(table)
                .key(List.of(KEY_COLUMN + ":" + key))
                .consistency(GetRowRequest.Consistency.Absolute)
                .build();
        GetRowResponse response;
        try {
            response = session.read(call("read", key), deadline, () -> client.getRow(request));
        } catch (BadInputException e) {
            // A missing row may also give a 404. If the cause is a missing permission instead, the first write reports
            // it.
            if (OciSession.failedWithStatus(e, 404)) {
                onNotFound.run();
                return Optional.empty();
            }
            throw e;
        }
        Map<String, Object> row =
                response.getRow() == null ? null : response.getRow().getValue();
        if (row == null || row.isEmpty()) {
            return Optional.empty();
        }
        if (response.getEtag() == null) {
            throw new ServiceException(locationOf(key) + " has no etag, so it cannot be replaced safely");
        }
        return Optional.of(new Document(decoder.apply(row.get(DOCUMENT_COLUMN)), response.getEtag()));
    }

    private Optional<String> replace(
            String key, @Nullable String expected, byte[] bytes, UpdateRowDetails.Builder details, Deadline deadline) {
        if (bytes.length > MAX_DOCUMENT_BYTES) {
            throw new ServiceException("the state has %d bytes, over the limit of %d for %s"
                    .formatted(bytes.length, MAX_DOCUMENT_BYTES, locationOf(key)));
        }
        details.value(Map.of(
                        KEY_COLUMN, key, DOCUMENT_COLUMN, Base64.getEncoder().encodeToString(bytes)))
                .isExactMatch(true);
        if (expected == null) {
            details.option(UpdateRowDetails.Option.IfAbsent);
        }
        UpdateRowRequest request = UpdateRowRequest.builder()
                .tableNameOrId(table)
                .ifMatch(expected)
                .updateRowDetails(details.build())
                .build();
        try {
            UpdateRowResponse response = session.write(call("write", key), deadline, () -> client.updateRow(request));
            // A failed condition may be reported as a 200 whose body has no version.
            return Optional.ofNullable(response.getUpdateRowResult().getVersion())
                    .map(version -> Objects.requireNonNullElse(response.getEtag(), version));
        } catch (ServiceException | BadInputException e) {
            if (OciSession.failedWithStatus(e, 412)
                    || (OciSession.failedWithStatus(e, 404)
                            && expected != null
                            && read(key, () -> requireTable(deadline), column -> new byte[0], deadline)
                                    .isEmpty())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public String location() {
        return locationOf(KEY);
    }

    private String locationOf(String key) {
        return "row '" + key + "' of NoSQL table " + table;
    }

    @Override
    public List<Check> diagnose(Deadline deadline) {
        return List.of(
                OciSession.check(
                        "Read the state table",
                        () -> location() + (read(deadline).isPresent() ? " holds a document" : " is still empty")),
                OciSession.check("Write the state table", () -> {
                    // IF_PRESENT on a key that is never stored tests the write permission and writes nothing.
                    UpdateRowRequest request = UpdateRowRequest.builder()
                            .tableNameOrId(table)
                            .updateRowDetails(UpdateRowDetails.builder()
                                    .value(Map.of(KEY_COLUMN, "doctor", DOCUMENT_COLUMN, ""))
                                    .option(UpdateRowDetails.Option.IfPresent)
                                    .build())
                            .build();
                    session.write(call("write", KEY), deadline, () -> client.updateRow(request));
                    return "a conditional write was allowed";
                }));
    }

    private void requireTable(Deadline deadline) {
        GetTableRequest request = GetTableRequest.builder().tableNameOrId(table).build();
        session.read(call("read", KEY), deadline, () -> client.getTable(request));
    }

    private static Optional<byte[]> decode(@Nullable Object column) {
        try {
            return column instanceof String text
                    ? Optional.of(Base64.getDecoder().decode(text))
                    : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    private Call call(String verb, String key) {
        return Call.to(verb + " " + locationOf(key), null, "use nosql-rows", "read nosql-tables");
    }
}
