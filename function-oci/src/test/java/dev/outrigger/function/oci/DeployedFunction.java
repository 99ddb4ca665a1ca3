package dev.outrigger.function.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fnproject.fn.api.Headers;
import com.fnproject.fn.api.InputEvent;
import com.fnproject.fn.api.OutputEvent;
import com.fnproject.fn.api.RuntimeContext;
import com.fnproject.fn.runtime.EntryPoint;
import com.fnproject.fn.runtime.EventCodec;
import com.fnproject.fn.runtime.ReadOnceInputEvent;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.engine.state.State;
import dev.outrigger.oci.OciSession;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.store.ocinosql.NoSqlStore;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.oci.FakeOci;
import dev.outrigger.testbed.oci.FakeTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Runs the real handler under the FDK's entry point, configured as the stack configures it, without the FDK's socket.
 */
final class DeployedFunction {
    static final Map<String, String> STACK_KEYS = Map.of(
            "OUTRIGGER_BUCKET",
            "bucket",
            "OUTRIGGER_CADENCE",
            "minute",
            "OUTRIGGER_CLUSTER",
            FakeOci.CLUSTER,
            "OUTRIGGER_CLUSTER_ENDPOINT",
            "private",
            "OUTRIGGER_COMPARTMENT",
            FakeOci.COMPARTMENT,
            "OUTRIGGER_MODE",
            "act",
            "OUTRIGGER_NAMESPACE",
            "namespace",
            "OUTRIGGER_OTLP_HEADERS_SECRET",
            "",
            "OUTRIGGER_TABLE",
            "ocid1.nosqltable.oc1.iad.aaaastate");

    /** The FDK instantiates the handler by class name, so the clock can only be passed through a static field. */
    private static final AtomicReference<Clock> CLOCK = new AtomicReference<>();

    /** Wraps the real handler, and gives it the test's clock. */
    public static final class OnTestClock {
        private final Handler handler;

        public OnTestClock(RuntimeContext context) {
            handler = new Handler(context.getConfiguration(), CLOCK.get());
        }

        public OutputEvent handle(InputEvent event) {
            return handler.handle(event);
        }
    }

    final SteppedClock clock = new SteppedClock();
    final List<OutputEvent.Status> statuses = new ArrayList<>();
    final FakeTable table;
    final Map<String, String> environment = new HashMap<>(STACK_KEYS);

    private final FakeOci oci;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private String entry = OnTestClock.class.getName() + "::handle";
    private Duration timeout = Duration.ofMinutes(2);

    DeployedFunction(FakeOci oci, Path folder) {
        this.oci = oci;
        this.table = oci.tenancy().table("state");
        environment.putAll(oci.resourcePrincipal(folder));
    }

    /** Uses the real clock, and the handler named in the Dockerfile. */
    DeployedFunction asInTheImage() throws IOException {
        entry = Stack.find("^CMD \\[\"(.*)\"]", Files.readString(Path.of("Dockerfile")))
                .get(0);
        return this;
    }

    DeployedFunction timingOutAfter(Duration time) {
        timeout = time;
        return this;
    }

    void configure(String yaml) {
        oci.tenancy().putObject("namespace/bucket/configuration.yaml", yaml);
    }

    /** Stores a state in which another invocation holds the lease. */
    void holdLease(Duration time) {
        NoSqlStore store =
                new NoSqlStore(OciSession.ofResourcePrincipal(environment), environment.get("OUTRIGGER_TABLE"));
        State held = State.EMPTY.withLease(new Lease("other", clock.instant().plus(time)));
        assertThat(new JsonStateStore(store).save(held, null, Deadline.after(timeout)))
                .isPresent();
    }

    /** An alarm's message, as Notifications delivers it. */
    String heartbeat() {
        return """
                {"dedupeKey": "d", "title": "outrigger-heartbeat", "type": "REPEAT", "severity": "INFO",
                 "timestampEpochMillis": %d, "alarmMetaData": [{"status": "FIRING"}], "version": 1.5}
                """.formatted(clock.instant().toEpochMilli());
    }

    /** A preemption, as Events delivers it. */
    String preemption(String instance) {
        return """
                {"eventType": "com.oraclecloud.computeapi.instancepreemptionaction", "cloudEventsVersion": "0.1",
                 "eventTypeVersion": "2.0", "source": "ComputeApi", "eventTime": "%s", "eventID": "e",
                 "data": {"resourceId": "%s", "additionalDetails": {"preemptionAction": "TERMINATE"}}}
                """.formatted(clock.instant(), instance);
    }

    /** Invokes the function in a new container. */
    JsonNode invoke(String payload) {
        return invokeWarm(List.of(() -> payload)).get(0);
    }

    /**
     * Invokes the function several times in one container. Each payload is built after the previous call has finished.
     */
    List<JsonNode> invokeWarm(List<Supplier<String>> payloads) {
        List<OutputEvent> replies = new ArrayList<>();
        EventCodec platform = handler -> payloads.forEach(payload -> replies.add(handler.handle(new ReadOnceInputEvent(
                new ByteArrayInputStream(payload.get().getBytes(UTF_8)),
                Headers.emptyHeaders(),
                "call-" + replies.size(),
                Instant.now().plus(timeout)))));
        CLOCK.set(clock.withZone(ZoneOffset.UTC));
        PrintStream original = System.out;
        try (PrintStream captured = new PrintStream(log, true, UTF_8)) {
            System.setOut(captured);
            int code = new EntryPoint().run(environment, platform, captured, entry);
            // The FDK's exit code is that of the last invocation.
            assertThat(replies).as(this::log).hasSameSizeAs(payloads);
            assertThat(code == 0)
                    .as(this::log)
                    .isEqualTo(replies.get(replies.size() - 1).isSuccess());
        } finally {
            System.setOut(original);
        }
        replies.forEach(reply -> statuses.add(reply.getStatus()));
        return replies.stream().map(DeployedFunction::body).toList();
    }

    String log() {
        return log.toString(UTF_8);
    }

    private static JsonNode body(OutputEvent reply) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            reply.writeToOutput(bytes);
            return Json.parse(bytes.toString(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
