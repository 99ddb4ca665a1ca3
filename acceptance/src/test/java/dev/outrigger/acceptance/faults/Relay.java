package dev.outrigger.acceptance.faults;

import dev.outrigger.testbed.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/**
 * Passes bytes between a scan and the API server without reading them, so TLS stays end to end. It lets a test act at an
 * exact point: after the server has done something, and before the scan hears of it.
 */
final class Relay implements AutoCloseable {
    private record Trap(BooleanSupplier condition, Runnable action) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int serverPort;
    private Trap trap;
    private long replyBytes;
    private boolean cutting;

    Relay(URI server) throws IOException {
        serverPort = server.getPort();
        threads.execute(this::acceptAll);
    }

    URI address() {
        return URI.create("https://" + Loopback.HOST + ":" + listener.getLocalPort());
    }

    /** Runs the action once, before passing on the first bytes of a reply that arrive while the condition holds. */
    synchronized void when(BooleanSupplier condition, Runnable action) {
        trap = new Trap(condition, action);
    }

    /**
     * Stops the server once this much of its replies has passed, and drops that connection. Otherwise the kernel's
     * buffers would deliver the rest of a reply that a distant server could not have sent.
     */
    synchronized void cutAfter(int bytes, Runnable stopServer) {
        replyBytes = 0;
        when(() -> replyBytes > bytes, () -> {
            stopServer.run();
            cutting = true;
        });
    }

    synchronized boolean isArmed() {
        return trap != null;
    }

    private synchronized boolean letsPass(int bytes) {
        replyBytes += bytes;
        cutting = false;
        if (trap != null && trap.condition().getAsBoolean()) {
            trap.action().run();
            trap = null;
        }
        return !cutting;
    }

    private void acceptAll() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException closed) {
            threads.shutdownNow();
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            threads.execute(() -> copy(client, server, bytes -> true));
            copy(server, client, this::letsPass);
        } catch (IOException serverIsDown) {
            // Hanging up passes that on.
        }
    }

    private static void copy(Socket from, Socket to, IntPredicate gate) {
        byte[] buffer = new byte[16_384];
        try (from;
                to) {
            int length;
            while ((length = from.getInputStream().read(buffer)) >= 0 && gate.test(length)) {
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException oneSideLeft) {
            // Closing both sockets tells the other.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
