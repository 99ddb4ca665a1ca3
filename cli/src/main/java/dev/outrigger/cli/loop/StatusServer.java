package dev.outrigger.cli.loop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.metrics.PrometheusPage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /metrics} and {@code /healthz}. Neither changes anything or needs a credential. */
public final class StatusServer implements AutoCloseable {
    private static final String TEXT = "text/plain; charset=utf-8";

    private final HttpServer server;

    /** A client that sends its request slowly must not hold up a health check. */
    private final ExecutorService threads = Executors.newCachedThreadPool();

    public StatusServer(InetSocketAddress address, PrometheusPage metrics, Supplier<Optional<String>> problem) {
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException failure) {
            throw new BadInputException(
                    "cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                            + failure.getMessage() + "; choose another with --listen",
                    failure);
        }
        server.createContext("/", exchange -> {
            switch (exchange.getRequestURI().getPath()) {
                case "/metrics" -> reply(exchange, 200, PrometheusPage.CONTENT_TYPE, metrics.text());
                case "/healthz" -> {
                    Optional<String> found = problem.get();
                    reply(exchange, found.isPresent() ? 503 : 200, TEXT, found.orElse("ok") + "\n");
                }
                default -> reply(exchange, 404, TEXT, "try /metrics or /healthz\n");
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private static void reply(HttpExchange exchange, int status, String type, String text) throws IOException {
        try (exchange) {
            byte[] body =
                    exchange.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
