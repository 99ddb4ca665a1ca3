package dev.outrigger.testbed.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.outrigger.testbed.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A proxy between the SDK and the emulator. It records calls, and lets a test stub, alter, drop or hang them. It
 * forwards one call at a time, which makes moto's conditional writes atomic.
 */
public final class AwsProxy implements AutoCloseable {
    private static final List<String> FORWARDED =
            List.of("Authorization", "Content-Type", "X-Amz-Target", "X-Amz-Date");
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration SIGNATURE_LIFETIME = Duration.ofMinutes(15);
    private static final DateTimeFormatter SIGNATURE_TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX", Locale.ROOT);

    /** Decides a call's reply. The emulator sees the call only if {@code forward} is used. */
    @FunctionalInterface
    public interface Rule {
        AwsReply answer(AwsCall call, Callable<AwsReply> forward) throws Exception;
    }

    private final URI upstream;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<AwsCall> calls = new CopyOnWriteArrayList<>();
    private final Map<String, Rule> rules = new ConcurrentHashMap<>();
    private final Map<String, Rule> fakes = new ConcurrentHashMap<>();
    private final Map<String, AtomicInteger> throttles = new ConcurrentHashMap<>();
    private final AutoScalingRefusals refusals;
    private final FakeLaunches launches;
    private final FakeInstanceStatus statuses = new FakeInstanceStatus();
    private final FakePrices prices = FakePrices.usual();
    private volatile Duration signatureLifetime = SIGNATURE_LIFETIME;

    AwsProxy(URI upstream) throws IOException {
        this.upstream = upstream;
        AwsAccount account = new AwsAccount(upstream);
        refusals = new AutoScalingRefusals(account);
        launches = new FakeLaunches(account);
        server = Loopback.httpServer();
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    URI endpoint() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    public List<AwsCall> calls() {
        return List.copyOf(calls);
    }

    /** The calls so far as IAM actions, such as {@code autoscaling:SetDesiredCapacity}. */
    public List<String> actions() {
        return calls.stream().map(AwsCall::iamAction).toList();
    }

    public FakeInstanceStatus statuses() {
        return statuses;
    }

    public void always(String action, Rule rule) {
        rules.put(action, rule);
    }

    /** Puts a fake between the rules and the emulator, so that a test's rule for the same action forwards to it. */
    void fake(String action, Rule rule) {
        fakes.put(action, rule);
    }

    /** The next such call takes effect, but its connection closes before the reply. */
    public void loseReply(String action) {
        once(action, (call, forward) -> {
            forward.call();
            return AwsReply.HANG_UP;
        });
    }

    public void once(String action, Rule rule) {
        rules.put(action, (call, forward) -> {
            rules.remove(action);
            return rule.answer(call, forward);
        });
    }

    /**
     * Throttles the next {@code times} requests for this action, before any rule applies. Each SDK retry counts, and
     * the SDK tries a read up to four times.
     */
    public void throttle(String action, int times) {
        throttles.put(action, new AtomicInteger(times));
    }

    /** Denies changes to an Auto Scaling group that lacks this tag, as the stack's act policy does. */
    public void permitChangesOnlyWithTag(String key) {
        refusals.requireTag(key);
    }

    /** From now on, {@code LaunchInstances} finds room for only this many instances in the zone. */
    public void limitCapacity(String zone, int instances) {
        launches.limitCapacity(zone, instances);
    }

    /** From now on, refuses a request whose signature is older than this. The emulator accepts any. */
    public void acceptSignaturesFor(Duration lifetime) {
        signatureLifetime = lifetime;
    }

    /** The next such call hangs, and never reaches the emulator. */
    public void hang(String action) {
        once(action, (call, forward) -> {
            Thread.sleep(TIMEOUT.toMillis());
            return AwsReply.HANG_UP;
        });
    }

    /** Clears the rules and the recorded calls. */
    public void reset() {
        signatureLifetime = SIGNATURE_LIFETIME;
        rules.clear();
        fakes.clear();
        throttles.clear();
        refusals.requireTag(null);
        launches.reset();
        statuses.reset();
        calls.clear();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            AwsCall call =
                    AwsCall.of(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            calls.add(call);
            AtomicInteger throttle = throttles.get(call.action());
            AwsReply reply = throttle != null && throttle.getAndDecrement() > 0
                    ? AwsReply.throttled(call)
                    : rules.getOrDefault(call.action(), (unused, forward) -> forward.call())
                            .answer(call, () -> forward(exchange, call));
            if (!reply.equals(AwsReply.HANG_UP)) {
                byte[] body = reply.body().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", reply.contentType());
                exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        } catch (Exception failure) {
            throw new IOException(failure);
        }
    }

    private synchronized AwsReply forward(HttpExchange exchange, AwsCall call) throws Exception {
        String signed = exchange.getRequestHeaders().getFirst("X-Amz-Date");
        if (signed != null
                && SIGNATURE_TIME
                        .parse(signed, Instant::from)
                        .plus(signatureLifetime)
                        .isBefore(Instant.now())) {
            return AwsReply.error(call, 400, "RequestExpired", "Request has expired.");
        }
        Rule fake = fakes.get(call.action());
        return fake == null ? emulate(exchange, call) : fake.answer(call, () -> emulate(exchange, call));
    }

    private AwsReply emulate(HttpExchange exchange, AwsCall call) throws IOException, InterruptedException {
        AwsReply refusal = refusals.of(call);
        if (refusal != null) {
            return refusal;
        }
        if (call.action().equals(FakeLaunches.ACTION)) {
            return launches.answer(call);
        }
        if (call.action().equals(FakeInstanceStatus.ACTION)) {
            return statuses.answer(call);
        }
        if (call.action().equals("GetProducts")) {
            return prices.getProducts(call);
        }
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(upstream.toString() + exchange.getRequestURI()))
                .timeout(TIMEOUT)
                .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(call.body()));
        for (String name : FORWARDED) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return new AwsReply(
                response.statusCode(),
                response.headers().firstValue("Content-Type").orElse("text/plain"),
                response.body());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
