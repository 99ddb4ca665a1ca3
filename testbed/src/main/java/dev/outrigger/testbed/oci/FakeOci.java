package dev.outrigger.testbed.oci;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.outrigger.testbed.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** A fake OCI on a loopback port. It checks each request's signature and permission, and can inject failures. */
public final class FakeOci implements AutoCloseable {
    public static final String REGION = "us-ashburn-1";
    public static final String TENANCY = "ocid1.tenancy.oc1..aaaatenancy";
    public static final String COMPARTMENT = "ocid1.compartment.oc1..aaaacompartment";
    public static final String CLUSTER = "ocid1.cluster.oc1.iad.aaaacluster";
    public static final String DYNAMIC_GROUP = "ocid1.dynamicgroup.oc1..aaaagroup";

    private static final String TOKEN_REVIEW = "/token-review";

    private record Fault(String operation, OciReply reply, boolean afterEffect) {}

    private record RecordedCall(String operation, OciRequest request) {}

    private final FakeIdentity identity = new FakeIdentity();
    private final Map<String, OciReply> permanentFaults = new ConcurrentHashMap<>();
    private final List<Fault> faults = new ArrayList<>();
    private final List<RecordedCall> recorded = new CopyOnWriteArrayList<>();
    private final Set<String> denied = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private volatile FakeTenancy tenancy = new FakeTenancy();

    public FakeOci() {
        try {
            server = Loopback.httpServer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
    }

    /** Resets the fake but keeps its address, for tests that share an API server configured with that address. */
    public synchronized FakeOci reset() {
        tenancy = new FakeTenancy();
        faults.clear();
        permanentFaults.clear();
        recorded.clear();
        denied.clear();
        return this;
    }

    public FakeTenancy tenancy() {
        return tenancy;
    }

    /** The environment of a user whose configuration file and key are written to {@code folder}. */
    public Map<String, String> user(Path folder) {
        try {
            return withEndpoint(identity.writeUser(folder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The environment of a function. Each call rotates its token, as OCI Functions does. */
    public Map<String, String> resourcePrincipal(Path folder) {
        try {
            return withEndpoint(identity.writeResourcePrincipal(folder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The URL for a kube-apiserver's authentication webhook. Valid OKE tokens map to {@link #DYNAMIC_GROUP}. */
    public String tokenReviewUrl() {
        return endpoint() + TOKEN_REVIEW;
    }

    /** Revokes a permission such as {@code read cluster-node-pools}. */
    public void deny(String permission) {
        denied.add(permission);
    }

    /** The next call of the operation gets this reply, and has no effect. */
    public synchronized void failOnce(String operation, OciReply reply) {
        faults.add(new Fault(operation, reply, false));
    }

    /** Every call of this operation gets this reply from now on. */
    public void fail(String operation, OciReply reply) {
        permanentFaults.put(operation, reply);
    }

    /** The next call of the operation takes effect, and then gets this reply. */
    public synchronized void failOnceAfterEffect(String operation, OciReply reply) {
        faults.add(new Fault(operation, reply, true));
    }

    /** The calls of an operation that were let in, by its name in the API's reference. */
    public List<OciRequest> calls(String operation) {
        return recorded.stream()
                .filter(call -> call.operation().equals(operation))
                .map(RecordedCall::request)
                .toList();
    }

    /** The permissions that the calls so far have needed. */
    public Set<String> permissionsUsed() {
        return tenancy.operations().stream()
                .filter(operation -> !calls(operation.name()).isEmpty())
                .map(FakeTenancy.Operation::permission)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public void close() {
        closed.countDown();
        server.stop(0);
        threads.shutdownNow();
    }

    private String endpoint() {
        return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
    }

    private Map<String, String> withEndpoint(Map<String, String> credentials) {
        Map<String, String> environment = new TreeMap<>(credentials);
        environment.put("OCI_CLI_ENDPOINT", endpoint());
        return environment;
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            OciReply reply = respond(OciRequest.of(exchange));
            if (reply.equals(OciReply.NO_RESPONSE)) {
                closed.await();
            } else if (!reply.equals(OciReply.HANG_UP)) {
                reply.send(exchange);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private OciReply respond(OciRequest request) {
        if (request.uri().getPath().equals(TOKEN_REVIEW)) {
            return review(request);
        }
        if (request.uri().getPath().equals(FakePriceList.PATH)) {
            recorded.add(new RecordedCall(FakePriceList.OPERATION, request));
            return takeFault(FakePriceList.OPERATION).map(Fault::reply).orElseGet(() -> FakePriceList.answer(request));
        }
        if (!identity.accepts(request)) {
            return OciReply.error(
                    401, "NotAuthenticated", "The required information to complete authentication was not provided.");
        }
        return tenancy.operations().stream()
                .filter(operation -> operation.matches(request))
                .findFirst()
                .map(operation -> perform(operation, request))
                .orElse(OciReply.NOT_FOUND);
    }

    private OciReply perform(FakeTenancy.Operation operation, OciRequest request) {
        recorded.add(new RecordedCall(operation.name(), request));
        if (denied.contains(operation.permission())) {
            return OciReply.NOT_FOUND;
        }
        Optional<Fault> fault = takeFault(operation.name());
        if (fault.isPresent() && !fault.get().afterEffect()) {
            return fault.get().reply();
        }
        OciReply reply = operation.handler().apply(request);
        return fault.map(Fault::reply).orElse(reply);
    }

    private synchronized Optional<Fault> takeFault(String operation) {
        Optional<Fault> next = faults.stream()
                .filter(fault -> fault.operation().equals(operation))
                .findFirst();
        next.ifPresent(faults::remove);
        return next.or(() ->
                Optional.ofNullable(permanentFaults.get(operation)).map(reply -> new Fault(operation, reply, false)));
    }

    private OciReply review(OciRequest request) {
        ObjectNode review = (ObjectNode) request.json();
        ObjectNode status = review.putObject("status")
                .put(
                        "authenticated",
                        identity.acceptsClusterToken(review.at("/spec/token").asText()));
        status.putObject("user")
                .put("username", "ocid1.fnfunc.oc1.iad.aaaafunction")
                .putArray("groups")
                .add(DYNAMIC_GROUP);
        return OciReply.json(200, review);
    }
}
