package dev.outrigger.kubernetes;

import static dev.outrigger.engine.model.Annotations.DELETION_COST;
import static dev.outrigger.engine.model.Annotations.OUR_DELETION_COST;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.kubernetes.access.Json;
import dev.outrigger.kubernetes.access.ReadFailure;
import dev.outrigger.kubernetes.access.Reply;
import dev.outrigger.kubernetes.access.Transport;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sets and removes Outrigger's deletion cost on a pod, and never changes someone else's. A JSON patch tests that the pod
 * is as the scan saw it, so the pod is read again only if that test fails.
 */
final class DeletionCosts {
    private static final String ANNOTATIONS = "/metadata/annotations";
    private static final List<String> BOTH = List.of(DELETION_COST, OUR_DELETION_COST);

    /** The status of a failed test. An admission check can give it too, and then refuses the next write as well. */
    private static final int UNPROCESSABLE = 422;

    private final ApiConnection connection;

    DeletionCosts(ApiConnection connection) {
        this.connection = connection;
    }

    Outcome set(Pod pod, @Nullable Integer cost, Deadline deadline) {
        String wanted = cost == null ? null : cost.toString();
        for (ArrayNode patch : conditionalPatches(pod, wanted)) {
            Reply reply = connection
                    .transport()
                    .send("PATCH", patchPath(pod), "application/json-patch+json", patch.toString(), deadline);
            if (reply.status() != UNPROCESSABLE) {
                return outcome(reply);
            }
        }
        return readAndSet(pod, wanted, deadline);
    }

    /** Alternatives, of which at most one applies. None if the scan saw nothing that Outrigger could change. */
    private static List<ArrayNode> conditionalPatches(Pod pod, @Nullable String wanted) {
        DeletionCost seen = pod.deletionCost();
        if (seen != null && seen.ours()) {
            return List.of(replacing(pod, Integer.toString(seen.value()), wanted));
        }
        // A JSON patch cannot add a key to a missing map, and the model does not say whether the pod has annotations.
        return seen == null && wanted != null
                ? List.of(replacing(pod, null, wanted), addingFirstAnnotations(pod, wanted))
                : List.of();
    }

    private static ArrayNode replacing(Pod pod, @Nullable String seen, @Nullable String wanted) {
        ArrayNode patch = onSamePod(pod);
        for (String key : BOTH) {
            String path = ANNOTATIONS + "/" + key.replace("/", "~1");
            // The API server takes a test for null as a test for absence.
            operation(patch, "test", path).put("value", seen);
            if (wanted == null) {
                operation(patch, "remove", path);
            } else {
                operation(patch, "add", path).put("value", wanted);
            }
        }
        return patch;
    }

    private static ArrayNode addingFirstAnnotations(Pod pod, String wanted) {
        ArrayNode patch = onSamePod(pod);
        operation(patch, "test", ANNOTATIONS).putNull("value");
        ObjectNode annotations = operation(patch, "add", ANNOTATIONS).putObject("value");
        BOTH.forEach(key -> annotations.put(key, wanted));
        return patch;
    }

    private static ArrayNode onSamePod(Pod pod) {
        ArrayNode patch = JsonNodeFactory.instance.arrayNode();
        operation(patch, "test", "/metadata/uid").put("value", pod.uid());
        return patch;
    }

    private static ObjectNode operation(ArrayNode patch, String name, String path) {
        return patch.addObject().put("op", name).put("path", path);
    }

    private Outcome readAndSet(Pod pod, @Nullable String wanted, Deadline deadline) {
        // A list of one name, since Outrigger may list pods but not get them.
        String path = collection(pod) + "?fieldSelector=" + ApiConnection.segment("metadata.name=" + pod.name());
        JsonNode live;
        try {
            live = connection
                    .transport()
                    .read(path, Transport.SHORT, deadline, Json::parse)
                    .at("/items/0/metadata");
        } catch (ReadFailure failure) {
            String message = String.valueOf(failure.getMessage());
            return failure.why() == ReadFailure.Cause.FORBIDDEN
                    ? Outcome.Refused.denied(message)
                    : new Outcome.Refused(message, true);
        }
        ObjectNode changes = changes(live.path("annotations"), wanted);
        if (changes.isEmpty() || !live.path("uid").asText().equals(pod.uid())) {
            return Outcome.ACCEPTED;
        }
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("resourceVersion", live.path("resourceVersion").asText())
                .set("annotations", changes);
        return outcome(connection.send("PATCH", patchPath(pod), patch, deadline));
    }

    /** The annotations of a merge patch. Beside someone else's cost, only Outrigger's stale copy is removed. */
    private static ObjectNode changes(JsonNode annotations, @Nullable String wanted) {
        String cost = annotations.path(DELETION_COST).textValue();
        String copy = annotations.path(OUR_DELETION_COST).textValue();
        ObjectNode changes = Json.object();
        if (cost != null && !cost.equals(copy)) {
            return copy == null ? changes : changes.putNull(OUR_DELETION_COST);
        }
        BOTH.stream()
                .filter(key -> !Objects.equals(annotations.path(key).textValue(), wanted))
                .forEach(key -> changes.put(key, wanted));
        return changes;
    }

    private static Outcome outcome(Reply reply) {
        return switch (reply.status()) {
            case 403 ->
                Outcome.Refused.denied(reply.message() + "; " + Permission.STEER_MANIFEST + " grants the permission");
            case 404 -> Outcome.ACCEPTED;
            default -> reply.outcome();
        };
    }

    private static String patchPath(Pod pod) {
        return collection(pod) + "/" + ApiConnection.segment(pod.name()) + "?fieldManager=outrigger";
    }

    private static String collection(Pod pod) {
        return "/api/v1/namespaces/" + ApiConnection.segment(pod.namespace()) + "/pods";
    }
}
