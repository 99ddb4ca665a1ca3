package dev.outrigger.kubernetes;

import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.kubernetes.access.Json;
import dev.outrigger.kubernetes.access.ReadFailure;
import dev.outrigger.kubernetes.access.StreamedResponse;
import dev.outrigger.kubernetes.access.Transport;
import dev.outrigger.kubernetes.decode.Cursor;
import dev.outrigger.kubernetes.decode.Decoded;
import dev.outrigger.kubernetes.decode.Decoder;
import dev.outrigger.kubernetes.decode.Interner;
import dev.outrigger.kubernetes.decode.JsonTokens;
import dev.outrigger.kubernetes.decode.Kind;
import dev.outrigger.kubernetes.decode.MalformedException;
import dev.outrigger.kubernetes.decode.ProtoSchema;
import dev.outrigger.kubernetes.decode.ProtoTokens;
import dev.outrigger.kubernetes.decode.Tokens;
import dev.outrigger.kubernetes.decode.UnboundPods;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the objects of one kind, and never returns a partial list. Failures are {@link ReadFailure}s. */
final class Lister {
    /** Asks for whatever the server's cache holds. */
    static final long ANY_VERSION = 0;

    /** Asks for the latest state, which most servers must fetch from etcd. */
    static final long LATEST = -1;

    private static final int PAGE_SIZE = 2000;
    private static final int ATTEMPTS = 3;

    /** One kind's objects as of a version. The path is empty if the server does not serve the kind. */
    static final class Listing {
        /** Sorted as the model is, so that a warm scan need not sort them again. */
        final Map<Decoded.Key, ClusterObject> objects =
                new TreeMap<>((one, other) -> one.namespace().equals(other.namespace())
                        ? one.name().compareTo(other.name())
                        : one.namespace().compareTo(other.namespace()));

        String path = "";
        /** The resourceVersion from which a watch resumes. */
        long version;

        /**
         * The version of the last change to one of the objects. Every server's cache reaches that, where it may never reach
         * a list's own version, which can be that of any later change in etcd.
         */
        long lastChange;

        int count;

        void remove(Decoded decoded) {
            lastChange = Math.max(lastChange, parseVersion(decoded.resourceVersion()));
            objects.remove(decoded.key());
        }

        void put(Decoded decoded) {
            lastChange = Math.max(lastChange, parseVersion(decoded.resourceVersion()));
            if (decoded.object() == null) {
                objects.remove(decoded.key());
            } else {
                objects.put(decoded.key(), decoded.object());
            }
        }

        <T> List<T> all(Class<T> type) {
            return objects.values().stream()
                    .filter(type::isInstance)
                    .map(type::cast)
                    .toList();
        }
    }

    private final Transport transport;
    private final Interner interner;

    Lister(Transport transport, Interner interner) {
        this.transport = transport;
        this.interner = interner;
    }

    /** Parses a resourceVersion. Returns zero if it is not a number, so that the next read accepts any version. */
    static long parseVersion(String text) {
        try {
            return Math.max(ANY_VERSION, Long.parseLong(text));
        } catch (NumberFormatException opaque) {
            return ANY_VERSION;
        }
    }

    Listing list(Kind kind, long notOlderThan, Deadline deadline) {
        List<Listing> parts = new ArrayList<>();
        forEachSelector(kind, selector -> parts.add(list(kind, selector, notOlderThan, deadline)));
        Listing whole = parts.get(0);
        for (Listing part : parts.subList(1, parts.size())) {
            whole.objects.putAll(part.objects);
            whole.lastChange = Math.max(whole.lastChange, part.lastChange);
        }
        return whole;
    }

    Listing list(Kind kind, String fieldSelector, long notOlderThan, Deadline deadline) {
        return served(kind, deadline, path -> {
            for (int attempt = 1; ; attempt++) {
                Listing listing = new Listing();
                listing.path = path;
                // A limit sends most servers to etcd, so the cache is asked for everything at once. If that response
                // is interrupted, perhaps by the server's own timeout, the retry reads in pages.
                String query = query(fieldSelector, attempt == 1 ? notOlderThan : LATEST);
                try {
                    listing.version = pages(kind, path + query, Transport.LONG, deadline, false, decoded -> {
                        listing.put(decoded);
                        listing.count++;
                    });
                    return listing;
                } catch (ReadFailure failure) {
                    boolean retryable =
                            failure.why() == ReadFailure.Cause.BROKEN || failure.why() == ReadFailure.Cause.EXPIRED;
                    if (!retryable
                            || attempt == ATTEMPTS
                            || deadline.remaining().toMillis() <= 0) {
                        throw failure;
                    }
                }
            }
        });
    }

    /** Passes each object and its excerpt to the sink on arrival, and so cannot retry a failed list. */
    void stream(Kind kind, Deadline deadline, Consumer<Decoded> sink) {
        forEachSelector(
                kind,
                selector -> served(kind, deadline, path -> {
                    pages(kind, path + query(selector, LATEST), Transport.LONG, deadline, true, sink);
                    return new Listing();
                }));
    }

    List<String> unschedulablePods(Deadline deadline) {
        String path = "/api/v1/pods" + query("spec.nodeName=", ANY_VERSION);
        return request(path, ProtoTokens::ofPodStatuses, Transport.SHORT, deadline, UnboundPods::unschedulable);
    }

    /** The resourceVersion of the server's watch cache for a kind, taken from a list that matches nothing. */
    long cacheVersion(Kind kind, String path, long notOlderThan, Deadline deadline) {
        String nothing = (kind == Kind.POD ? "spec.nodeName" : "metadata.name") + "=_none_";
        return pages(kind, path + query(nothing, notOlderThan), Transport.SHORT, deadline, false, decoded -> {});
    }

    private Listing served(Kind kind, Deadline deadline, Function<String, Listing> read) {
        for (Iterator<String> versions = kind.apiVersions().iterator(); versions.hasNext(); ) {
            String root = (kind.group().isEmpty() ? "/api/" : "/apis/") + versions.next();
            try {
                return read.apply(root + "/" + kind.resource());
            } catch (ReadFailure failure) {
                // Authorization comes first, so a kind that does not exist may be answered with 403.
                boolean mayBeAbsent = versions.hasNext() || kind.isOptional();
                boolean absent = mayBeAbsent
                        && (failure.why() == ReadFailure.Cause.NOT_FOUND
                                || (failure.why() == ReadFailure.Cause.FORBIDDEN
                                        && (kind.mayBeDenied() || !isDiscovered(root, kind, deadline))));
                if (!absent) {
                    throw failure;
                }
            }
        }
        return new Listing();
    }

    private boolean isDiscovered(String root, Kind kind, Deadline deadline) {
        try {
            return transport
                    .read(root, Transport.SHORT, deadline, Json::parse)
                    .findValuesAsText("name")
                    .contains(kind.resource());
        } catch (ReadFailure failure) {
            return failure.why() != ReadFailure.Cause.NOT_FOUND;
        }
    }

    private long pages(
            Kind kind,
            String first,
            Duration longest,
            Deadline deadline,
            boolean withExcerpts,
            Consumer<Decoded> sink) {
        for (String path = first; ; ) {
            Decoder.Document page = page(kind, path, longest, deadline, withExcerpts, sink);
            if (page.continueToken().isEmpty()) {
                return parseVersion(page.resourceVersion());
            }
            path = first.replaceFirst("resourceVersion=.*", "limit=" + PAGE_SIZE) + "&continue="
                    + ApiConnection.segment(page.continueToken());
        }
    }

    private Decoder.Document page(
            Kind kind, String path, Duration longest, Deadline deadline, boolean withExcerpts, Consumer<Decoded> sink) {
        Function<InputStream, Tokens> protobuf =
                !withExcerpts && ProtoSchema.covers(kind) ? body -> ProtoTokens.ofList(body, kind) : null;
        return request(path, protobuf, longest, deadline, in -> {
            Decoder.Document list = new Decoder(in, withExcerpts, sink).read();
            if (!list.kind().equals(kind.apiName() + "List")) {
                throw new MalformedException(in.line(), "it is not a list of " + kind.resource());
            }
            return list;
        });
    }

    /** Requests protobuf or JSON, or only JSON if {@code protobuf} is null. */
    private <T> T request(
            String path,
            @Nullable Function<InputStream, Tokens> protobuf,
            Duration longest,
            Deadline deadline,
            Function<Cursor, T> reader) {
        String accept = protobuf != null ? ProtoTokens.MEDIA_TYPE + ", " + Transport.JSON : Transport.JSON;
        try (StreamedResponse response = transport.open(path, accept, longest, deadline)) {
            return response.read(body -> {
                Tokens tokens =
                        protobuf != null && response.isProtobuf() ? protobuf.apply(body) : JsonTokens.fromServer(body);
                Cursor in = new Cursor(tokens, interner);
                in.nextDocument();
                return reader.apply(in);
            });
        }
    }

    /** A field selector can hold one name only, so each takes a request. */
    private static void forEachSelector(Kind kind, Consumer<String> read) {
        if (kind.onlyNames().isEmpty()) {
            read.accept("");
        }
        for (String name : kind.onlyNames()) {
            try {
                read.accept("metadata.name=" + name);
            } catch (ReadFailure failure) {
                // An older ClusterRole does not grant Karpenter's Lease. Karpenter is still found by its Deployment.
                if (failure.why() != ReadFailure.Cause.FORBIDDEN || !name.equals(Kind.KARPENTER_LEASE)) {
                    throw failure;
                }
            }
        }
    }

    private static String query(String fieldSelector, long notOlderThan) {
        String selector =
                fieldSelector.isEmpty() ? "?" : "?fieldSelector=" + ApiConnection.segment(fieldSelector) + "&";
        if (notOlderThan == LATEST) {
            return selector + "limit=" + PAGE_SIZE;
        }
        return selector + "resourceVersion=" + notOlderThan
                + (notOlderThan == ANY_VERSION ? "" : "&resourceVersionMatch=NotOlderThan");
    }
}
