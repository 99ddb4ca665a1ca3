package dev.outrigger.acceptance.scheduler;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The real kube-scheduler with its default plugins, and an extender that lets a test read and restrict the nodes that
 * pass its filters. Each run is a new process that syncs its caches first, so no result races with an update.
 */
final class Scheduler implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String UNBOUND = Admin.PODS + "?fieldSelector=spec.nodeName%3D";

    /** The nodes on which a pod fits now, and those on which it would fit after preemption, with the victims' UIDs. */
    record Choices(Set<String> atOnce, Map<String, List<String>> byPreempting) {
        static Choices none() {
            return new Choices(ConcurrentHashMap.newKeySet(), new ConcurrentHashMap<>());
        }
    }

    private final Admin admin;
    private final Path configuration;
    private final HttpServer extender;
    private final Map<String, Choices> choices = new ConcurrentHashMap<>();
    private volatile BiPredicate<String, String> mayBind = (pod, node) -> false;

    Scheduler(ControlPlane plane, Path folder) throws IOException {
        admin = plane.admin();
        extender = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        extender.createContext("/filter", exchange -> answer(exchange, this::filter));
        extender.createContext("/preempt", exchange -> answer(exchange, this::preempt));
        extender.start();
        configuration = Files.writeString(folder.resolve("scheduler.yaml"), """
                apiVersion: kubescheduler.config.k8s.io/v1
                kind: KubeSchedulerConfiguration
                clientConnection: {kubeconfig: '%s', qps: 1000, burst: 1000}
                leaderElection: {leaderElect: false}
                extenders:
                - {urlPrefix: 'http://%s:%d', filterVerb: filter, preemptVerb: preempt, nodeCacheCapable: true, httpTimeout: 1m}
                """.formatted(
                plane.adminKubeconfig(), Loopback.HOST, extender.getAddress().getPort()));
    }

    /** Returns the feasible nodes of every unbound pod, by pod name, without binding or preempting. */
    Function<String, Choices> evaluate() {
        choices.clear();
        mayBind = (pod, node) -> false;
        pass();
        return this::choicesOf;
    }

    /** Binds pods until no more fit, and returns the names of those left unbound. */
    Set<String> settle() {
        return settle((pod, node) -> true);
    }

    /** Binds pods until no more fit, restricting each to the nodes that {@code allowed} accepts for it. */
    Set<String> settle(BiPredicate<String, String> allowed) {
        mayBind = allowed;
        Set<String> waiting = unbound();
        Set<String> before = Set.of();
        while (!waiting.isEmpty() && !waiting.equals(before)) {
            before = waiting;
            pass();
            waiting = unbound();
        }
        return waiting;
    }

    private Set<String> unbound() {
        return admin.list(UNBOUND).stream().map(Admin::name).collect(Collectors.toCollection(TreeSet::new));
    }

    private void pass() {
        for (JsonNode pod : admin.list(UNBOUND)) {
            if (Admin.isUnschedulable(pod)) {
                String path = "/api/v1/namespaces/%s/pods/%s/status"
                        .formatted(pod.at("/metadata/namespace").asText(), Admin.name(pod));
                admin.patch(path, "status: {conditions: null}");
            }
        }
        Path program = KubernetesVersion.NEWEST.program("kube-scheduler");
        try (ChildProcess process = ChildProcess.start(program, "--config=" + configuration, "--secure-port=0")) {
            process.await(
                    "it has judged every pod",
                    () -> admin.list(UNBOUND).stream()
                            .allMatch(pod -> pod.path("status").has("conditions")));
        }
    }

    private JsonNode filter(JsonNode request) {
        String pod = Admin.name(request.path("Pod"));
        ObjectNode reply = JSON.createObjectNode();
        ArrayNode passed = reply.putArray("NodeNames");
        for (JsonNode node : request.path("NodeNames")) {
            choicesOf(pod).atOnce().add(node.asText());
            if (mayBind.test(pod, node.asText())) {
                passed.add(node);
            } else {
                reply.withObjectProperty("FailedAndUnresolvableNodes").put(node.asText(), "held back by the test");
            }
        }
        return reply;
    }

    private JsonNode preempt(JsonNode request) {
        String pod = Admin.name(request.path("Pod"));
        request.path("NodeNameToMetaVictims")
                .properties()
                .forEach(node -> choicesOf(pod)
                        .byPreempting()
                        .put(node.getKey(), node.getValue().findValuesAsText("UID")));
        return JSON.createObjectNode();
    }

    private Choices choicesOf(String pod) {
        return choices.computeIfAbsent(pod, unused -> Choices.none());
    }

    private static void answer(HttpExchange exchange, UnaryOperator<JsonNode> verb) throws IOException {
        try (exchange) {
            byte[] reply = JSON.writeValueAsBytes(verb.apply(JSON.readTree(exchange.getRequestBody())));
            // On a keep-alive connection, each reply would wait 40 ms for a delayed acknowledgement.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }

    @Override
    public void close() {
        extender.stop(0);
    }
}
