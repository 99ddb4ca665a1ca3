package dev.outrigger.kubernetes;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Diagnosable;
import dev.outrigger.engine.ports.Eviction;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.kubernetes.access.Json;
import dev.outrigger.kubernetes.access.ReadFailure;
import dev.outrigger.kubernetes.access.Reply;
import dev.outrigger.kubernetes.access.Transport;
import dev.outrigger.kubernetes.decode.Cursor;
import dev.outrigger.kubernetes.decode.Decoded;
import dev.outrigger.kubernetes.decode.Decoder;
import dev.outrigger.kubernetes.decode.Interner;
import dev.outrigger.kubernetes.decode.JsonTokens;
import dev.outrigger.kubernetes.decode.Kind;
import dev.outrigger.kubernetes.decode.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A live cluster. Keep it between invocations: it caches what it read, and later reads fetch only the changes. */
public final class KubernetesCluster implements ClusterApi, Diagnosable {
    private final ApiConnection connection;
    private final Consumer<String> progress;
    private final ClusterCache cache;
    private final Evictions evictions;

    public KubernetesCluster(ApiConnection connection) {
        this(connection, step -> {});
    }

    /** Calls {@code progress} before each list request, with text such as "Reading pods". */
    public KubernetesCluster(ApiConnection connection, Consumer<String> progress) {
        this(connection, progress, ClusterCache.MIN_OBJECTS_TO_WATCH);
    }

    KubernetesCluster(ApiConnection connection, Consumer<String> progress, int minObjectsToWatch) {
        this.connection = connection;
        this.progress = progress;
        this.cache = new ClusterCache(connection.transport(), progress, minObjectsToWatch);
        this.evictions = new Evictions(connection);
    }

    @Override
    public List<String> unschedulablePods(Deadline deadline) {
        return withLister(lister -> lister.unschedulablePods(deadline));
    }

    @Override
    public Cluster read(String lastVersion, Deadline deadline) {
        return cache.read(lastVersion, deadline);
    }

    @Override
    public Optional<LiveNode> node(String name, Deadline deadline) {
        try {
            return Optional.of(connection
                    .transport()
                    .read(nodePath(name), Transport.SHORT, deadline, KubernetesCluster::liveNode));
        } catch (ReadFailure failure) {
            if (failure.why() == ReadFailure.Cause.NOT_FOUND) {
                return Optional.empty();
            }
            throw failure.asError();
        }
    }

    @Override
    public List<Pod> podsOn(String nodeName, Deadline deadline) {
        Lister.Listing bound =
                withLister(lister -> lister.list(Kind.POD, "spec.nodeName=" + nodeName, Lister.LATEST, deadline));
        return Cluster.of(bound.objects.values()).pods();
    }

    @Override
    public List<Node> nodes(Deadline deadline) {
        Lister.Listing all = withLister(lister -> lister.list(Kind.NODE, Lister.LATEST, deadline));
        return Cluster.of(all.objects.values()).nodes();
    }

    @Override
    public Outcome edit(LiveNode seen, NodeEdit edit, Deadline deadline) {
        ObjectNode patch = Json.object();
        ObjectNode metadata = patch.putObject("metadata").put("resourceVersion", seen.resourceVersion());
        putChanges(metadata.putObject("labels"), edit.removeLabels(), edit.setLabels());
        putChanges(metadata.putObject("annotations"), edit.removeAnnotations(), edit.setAnnotations());
        ArrayNode taints =
                patch.putObject("spec").put("unschedulable", edit.cordoned()).putArray("taints");
        for (Taint taint : edit.taints()) {
            ObjectNode written = taints.addObject()
                    .put("key", taint.key())
                    .put("value", taint.value())
                    .put("effect", taint.effect());
            if (taint.timeAdded() != null) {
                written.put("timeAdded", taint.timeAdded().toString());
            }
        }
        return connection.change("PATCH", nodePath(seen.node().name()), patch, deadline);
    }

    @Override
    public Eviction evict(Pod pod, Duration grace, Deadline deadline) {
        return evictions.evict(pod, grace, deadline);
    }

    @Override
    public Outcome restart(Deployment seen, @Nullable String mark, Deadline deadline) {
        return Restarts.restart(connection, seen, mark, deadline);
    }

    @Override
    public Outcome setDeletionCost(Pod pod, @Nullable Integer cost, Deadline deadline) {
        return new DeletionCosts(connection).set(pod, cost, deadline);
    }

    @Override
    public Outcome setConditions(ProvisioningRequest request, Deadline deadline) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").put("resourceVersion", request.resourceVersion());
        ArrayNode conditions = patch.putObject("status").putArray("conditions");
        request.conditions()
                .forEach(condition -> conditions
                        .addObject()
                        .put("type", condition.type())
                        .put("status", condition.holds() ? "True" : "False")
                        .put("reason", condition.reason())
                        .put("message", condition.message())
                        .put("lastTransitionTime", condition.since().toString()));
        String path = "/apis/" + request.apiVersion() + "/namespaces/" + ApiConnection.segment(request.namespace())
                + "/" + Kind.PROVISIONING_REQUEST.resource() + "/" + ApiConnection.segment(request.name());
        return connection.change("PATCH", path + "/status", patch, deadline);
    }

    @Override
    public Outcome deleteNode(Node node, Deadline deadline) {
        ObjectNode options = Json.object();
        options.putObject("preconditions").put("uid", node.uid());
        Reply reply = connection.send("DELETE", nodePath(node.name()), options, deadline);
        // The UID is the only condition, so a conflict means that another node has taken the name.
        return reply.status() == 404 || reply.status() == 409 ? Outcome.ACCEPTED : reply.outcome();
    }

    @Override
    public List<Check> diagnose(Deadline deadline) {
        return diagnose(Settings.DEFAULTS, true, deadline);
    }

    /** The settings say where the status ConfigMap is, and whether another autoscaler is allowed. */
    public List<Check> diagnose(Settings settings, boolean acting, Deadline deadline) {
        return new Diagnosis(connection, deadline).run(settings, acting);
    }

    /** Writes a JSON {@code List} with only the fields that decisions read. It throws unless all of it can be read. */
    public void writeSnapshot(Writer out, Deadline deadline) {
        new SnapshotWriter(out).write(connection.transport(), progress, deadline);
    }

    private <T> T withLister(Function<Lister, T> read) {
        try {
            return read.apply(new Lister(connection.transport(), new Interner()));
        } catch (ReadFailure failure) {
            throw failure.asError();
        }
    }

    private static LiveNode liveNode(InputStream body) throws IOException {
        Decoded found = decodeOne(body);
        if (found.object() instanceof Node node) {
            return new LiveNode(node, found.resourceVersion());
        }
        throw new MalformedException(1, "it is not a Node");
    }

    static Decoded decodeOne(InputStream body) throws IOException {
        Cursor in = new Cursor(JsonTokens.fromServer(body), new Interner());
        List<Decoded> found = new ArrayList<>();
        in.nextDocument();
        new Decoder(in, false, found::add).read();
        if (found.size() != 1) {
            throw new MalformedException(in.line(), "it is not the object that was asked for");
        }
        return found.get(0);
    }

    private static String nodePath(String name) {
        return "/api/v1/nodes/" + ApiConnection.segment(name);
    }

    private static void putChanges(ObjectNode map, List<String> removed, Labels set) {
        removed.forEach(map::putNull);
        set.asMap().forEach(map::put);
    }
}
