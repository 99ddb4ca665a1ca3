package dev.outrigger.kubernetes;

import dev.outrigger.testbed.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes TCP through until so many bytes have come back. Then, once, it runs an action and cuts that connection. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean cut = new AtomicBoolean();

    Relay(URI target, int bytes, Runnable action) throws IOException {
        threads.execute(() -> {
            try {
                while (!listener.isClosed()) {
                    Socket client = listener.accept();
                    Socket server = new Socket(target.getHost(), target.getPort());
                    threads.execute(() -> copy(client, server, Integer.MAX_VALUE, action));
                    threads.execute(() -> copy(server, client, bytes, action));
                }
            } catch (IOException closed) {
                threads.shutdown();
            }
        });
    }

    String address() {
        return "https://" + Loopback.HOST + ":" + listener.getLocalPort();
    }

    boolean hasCut() {
        return cut.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void copy(Socket from, Socket to, long limit, Runnable action) {
        try (from;
                to) {
            byte[] buffer = new byte[8192];
            long total = 0;
            for (int count; (count = from.getInputStream().read(buffer)) > 0; total += count) {
                if (total > limit && !cut.getAndSet(true)) {
                    action.run();
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException otherSideClosed) {
            // That ends this direction too.
        }
    }
}
