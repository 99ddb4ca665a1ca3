package dev.outrigger.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Snapshots for tests. */
final class Samples {
    private Samples() {}

    static String text(String name) throws IOException {
        try (InputStream resource = Samples.class.getResourceAsStream("/" + name)) {
            return new String(resource.readAllBytes(), UTF_8);
        }
    }

    static String everyKind(String capacityVersion) throws IOException {
        return text("every-kind.yaml").replace("CAPACITY_VERSION", capacityVersion);
    }

    static Snapshots.Snapshot read(String text) {
        return read(text.getBytes(UTF_8));
    }

    static Snapshots.Snapshot read(byte[] bytes) {
        return Snapshots.read(List.of("-"), new ByteArrayInputStream(bytes));
    }
}
