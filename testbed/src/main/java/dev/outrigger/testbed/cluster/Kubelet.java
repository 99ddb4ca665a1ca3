package dev.outrigger.testbed.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.Poll;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Stands in for every node's kubelet, and for the controllers that clear up after an ended machine: it registers and
 * deletes nodes, marks bound pods running and ready, and finishes pods' deletions.
 */
public final class Kubelet implements AutoCloseable {
    private static final long PERIOD_MILLIS = 300;
    private static final String RUNNING = """
            {"status": {"phase": "Running", "startTime": "%s", "conditions": [{"type": "Ready", "status": "True"}]}}""";

    private final Admin admin;
    private final Set<String> registered = new HashSet<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private Supplier<List<TestNode>> machines = List::of;
    private boolean honoursGracePeriods;
    private boolean failing;

    public Kubelet(Admin admin) {
        this.admin = admin;
    }

    /** The nodes of a cloud's running machines. Each is registered once, and deleted with its pods when it is no longer listed. */
    public synchronized Kubelet machines(Supplier<List<TestNode>> running) {
        machines = running;
        return this;
    }

    /** Whether a deleted pod takes all of its grace period, as one that ignores SIGTERM does. At first it takes none. */
    public synchronized Kubelet honourGracePeriods(boolean honour) {
        honoursGracePeriods = honour;
        return this;
    }

    /** Syncs in the background until closed, riding out an API server that is away. */
    public Kubelet start() {
        var unused = timer.scheduleWithFixedDelay(this::syncInBackground, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        return this;
    }

    /** One pass, for a test that chooses when machines boot and pods end. */
    public synchronized void sync() {
        Set<String> ended = new HashSet<>(registered);
        for (TestNode node : machines.get()) {
            ended.remove(node.name());
            if (!registered.contains(node.name())) {
                admin.create(node);
                registered.add(node.name());
            }
        }
        ended.forEach(node -> admin.delete(Admin.NODES + "/" + node));
        admin.list(Admin.PODS + "?fieldSelector=spec.nodeName!%3D").forEach(pod -> tend(pod, ended));
        registered.removeAll(ended);
    }

    private void tend(JsonNode pod, Set<String> endedNodes) {
        String path = "/api/v1/namespaces/" + pod.at("/metadata/namespace").asText() + "/pods/" + Admin.name(pod);
        JsonNode deadline = pod.at("/metadata/deletionTimestamp");
        if (endedNodes.contains(pod.at("/spec/nodeName").asText())) {
            admin.delete(path);
        } else if (!deadline.isMissingNode()) {
            if (!honoursGracePeriods || Instant.parse(deadline.asText()).isBefore(Instant.now())) {
                admin.delete(path);
            }
        } else if (pod.at("/status/phase").asText().equals("Pending")) {
            // The pod may have gone since the list; if it has not, a refusal is tried again in the next pass.
            admin.send(
                    "PATCH",
                    path + "/status",
                    "application/strategic-merge-patch+json",
                    RUNNING.formatted(Instant.now()));
        }
    }

    private void syncInBackground() {
        try {
            sync();
            failing = false;
        } catch (RuntimeException passing) {
            if (!failing && !timer.isShutdown()) {
                System.err.println("The stand-in kubelet will try again: " + passing);
            }
            failing = true;
        }
    }

    @Override
    public void close() {
        timer.shutdown();
        Poll.until("the kubelet stops", timer::isTerminated);
    }
}
