package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One execution environment: a new JVM under AWS's Runtime Interface Emulator. */
final class EmulatedLambda implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final int port = Loopback.freePort();
    private final ChildProcess emulator;

    EmulatedLambda(ProcessBuilder function) {
        List<String> command = new ArrayList<>(List.of(
                Programs.installed("aws", "aws-lambda-rie").toString(),
                "--runtime-interface-emulator-address",
                Loopback.HOST + ":" + port,
                "--runtime-api-address",
                Loopback.HOST + ":" + Loopback.freePort()));
        command.addAll(function.command());
        emulator = ChildProcess.start(function.command(command)).awaitPort(port);
    }

    /** The reply of an invocation that must succeed. */
    JsonNode invoke(String payload) {
        JsonNode reply = send(payload);
        assertThat(reply.has("errorType")).as(() -> reply + "\n" + output()).isFalse();
        return reply;
    }

    /** The message of an invocation that must fail. */
    String refusalOf(String payload) {
        return send(payload).required("errorMessage").asText();
    }

    /** Starts an invocation, and kills the function as soon as the condition holds. */
    void killWhen(String payload, String what, BooleanSupplier condition) {
        var unused = HTTP.sendAsync(request(payload), HttpResponse.BodyHandlers.discarding());
        emulator.await(what, condition).close();
    }

    String output() {
        return emulator.output();
    }

    private HttpRequest request(String payload) {
        URI invocations =
                URI.create("http://" + Loopback.HOST + ":" + port + "/2015-03-31/functions/function/invocations");
        return HttpRequest.newBuilder(invocations)
                .timeout(Duration.ofMinutes(3))
                .POST(HttpRequest.BodyPublishers.ofString(payload))
                .build();
    }

    JsonNode send(String payload) {
        try {
            HttpResponse<String> reply = HTTP.send(request(payload), HttpResponse.BodyHandlers.ofString());
            assertThat(reply.body()).as(this::output).startsWith("{");
            return Stack.parse(reply.body());
        } catch (IOException | InterruptedException failure) {
            throw new AssertionError(output(), failure);
        }
    }

    @Override
    public void close() {
        emulator.close();
    }
}
