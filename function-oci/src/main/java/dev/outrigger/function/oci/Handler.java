package dev.outrigger.function.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fnproject.fn.api.InputEvent;
import com.fnproject.fn.api.OutputEvent;
import com.fnproject.fn.api.RuntimeContext;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.groups.machineapi.MachineApiGroups;
import dev.outrigger.groups.machineapi.WorkloadCluster;
import dev.outrigger.groups.oci.OkeNodePools;
import dev.outrigger.oci.OciSession;
import dev.outrigger.runtime.Provider;
import dev.outrigger.runtime.Wiring;
import dev.outrigger.runtime.function.ClusterFunction;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.function.Json;
import dev.outrigger.runtime.function.Log;
import dev.outrigger.runtime.function.Payload;
import dev.outrigger.runtime.metrics.OtlpExporter;
import dev.outrigger.store.ocinosql.NoSqlStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The OCI Functions entry point. The FDK creates one per container, and calls it from one thread. */
public final class Handler {
    /** OCI Functions refuses a reply of over 6 MB. */
    private static final int MAX_REPLY_BYTES = 5_900_000;

    /** Time reserved for the reply before the platform stops the container. */
    private static final Duration REPLY_RESERVE = Duration.ofSeconds(2);

    private record Started(ClusterFunction function, Heartbeat heartbeat) {}

    private final Map<String, String> environment;
    private final Clock clock;
    private final Log log;
    private @Nullable Started started;

    public Handler(RuntimeContext context) {
        this(context.getConfiguration(), Clock.systemUTC());
    }

    Handler(Map<String, String> environment, Clock clock) {
        this.environment = environment;
        this.clock = clock;
        this.log = Log.jsonLines(System.out::println, clock);
    }

    /**
     * Returns a failure as a successful reply, because OCI replaces the message of a failed invocation with its own.
     * Only an event's invocation fails, so that Events delivers it again.
     */
    public OutputEvent handle(InputEvent event) {
        Deadline deadline =
                () -> Duration.between(Instant.now(), event.getDeadline()).minus(REPLY_RESERVE);
        OutputEvent.Status onFailure = OutputEvent.Status.Success;
        try {
            ObjectNode payload = event.consumeBody(Payload::read);
            if (ComputeEvent.isEvent(payload)) {
                onFailure = OutputEvent.Status.FunctionError;
                return reply(interrupt(payload, deadline), OutputEvent.Status.Success);
            }
            return reply(dispatch(payload, deadline), OutputEvent.Status.Success);
        } catch (BadInputException | ServiceException failure) {
            return reply(failed(failure, String.valueOf(failure.getMessage()), event), onFailure);
        } catch (RuntimeException failure) {
            // Omit the message: only Outrigger's own exceptions are known to hold no secret.
            return reply(
                    failed(
                            failure,
                            "unexpected failure at "
                                    + Stream.of(failure.getStackTrace())
                                            .limit(5)
                                            .toList(),
                            event),
                    onFailure);
        }
    }

    private byte[] interrupt(ObjectNode event, Deadline deadline) {
        Interruption interruption;
        try {
            interruption = ComputeEvent.interruption(event);
        } catch (BadInputException malformed) {
            // Another delivery would be just as malformed, so the invocation succeeds.
            String message = String.valueOf(malformed.getMessage());
            log.write(
                    Log.Level.WARN,
                    message,
                    new TreeMap<>(Map.of(
                            "event",
                            "eventIgnored",
                            "eventId",
                            event.path("eventID").asText())));
            return bytes(Json.newObject().put("ignored", message));
        }
        if (!start().function()
                .interrupt(List.of(interruption), UUID.randomUUID().toString(), deadline)) {
            throw new ServiceException("another invocation holds the lease, so the event for "
                    + interruption.instanceId() + " is not stored yet");
        }
        return bytes(Json.newObject().put("handled", true));
    }

    private byte[] dispatch(ObjectNode payload, Deadline deadline) {
        if (Heartbeat.isAlarmMessage(payload)) {
            Started running = start();
            int scans = running.heartbeat().runTicks(payload, running.function()::tick, deadline);
            return bytes(Json.newObject().put("scans", scans));
        }
        if (payload.size() == 1 && payload.path("validate").isTextual()) {
            // Validate without calling OCI, because a new stack's policy takes minutes to apply.
            StoredConfiguration.validator(Deployment.of(environment).cluster())
                    .parse("configuration", payload.get("validate").asText());
            return bytes(Json.newObject().put("valid", true));
        }
        Payload request = Payload.of(payload);
        return start().function().invoke(request, UUID.randomUUID().toString(), MAX_REPLY_BYTES, deadline);
    }

    /** Initializes on first use, because the FDK would hide a configuration error thrown by the constructor. */
    private Started start() {
        if (started == null) {
            Deployment deployment = Deployment.of(environment);
            OciSession session = OciSession.ofResourcePrincipal(environment);
            OkeCluster cluster = new OkeCluster(session, deployment, clock);
            Wiring wiring = new Wiring(
                    Map.of(
                            ProviderName.OCI,
                            (settings, connection, deadline) -> Provider.of(new OkeNodePools(session, settings)),
                            ProviderName.CLUSTERAPI,
                            (settings, connection, deadline) -> new Provider(
                                    new MachineApiGroups(settings, connection.get()),
                                    WorkloadCluster.connect(settings, connection.get(), deadline))),
                    cluster::connect);
            Host host = new Host(
                    new StoredConfiguration(session, deployment),
                    wiring,
                    new NoSqlStore(session, deployment.table()),
                    log,
                    new MonitoringSink(session, deployment),
                    new OtlpExporter(deployment.cluster(), new VaultSecret(session, deployment)::text, clock),
                    clock);
            started = new Started(
                    new ClusterFunction(host), new Heartbeat(deployment.cadence(), clock, Heartbeat::sleep, log));
        }
        return started;
    }

    private byte[] failed(RuntimeException failure, String message, InputEvent event) {
        String type = failure.getClass().getSimpleName();
        log.write(
                Log.Level.ERROR,
                message,
                new TreeMap<>(Map.of("event", "invocationFailed", "errorType", type, "callId", event.getCallID())));
        return bytes(Json.newObject().put("errorType", type).put("errorMessage", message));
    }

    private static OutputEvent reply(byte[] body, OutputEvent.Status status) {
        return OutputEvent.fromBytes(body, status, "application/json");
    }

    private static byte[] bytes(ObjectNode reply) {
        return reply.toString().getBytes(UTF_8);
    }
}
