package dev.outrigger.function.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.Setup;
import dev.outrigger.runtime.Validator;
import dev.outrigger.runtime.function.Json;
import dev.outrigger.runtime.function.Payload;
import dev.outrigger.store.dynamodb.DynamoDbDocumentStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Handles the stacks' two custom resources. It is a separate function outside any VPC, because CloudFormation receives
 * the response at an S3 URL that the main function's subnets may not reach.
 */
public final class DeploymentHook implements RequestStreamHandler {
    private static final int MAX_RESPONSE_BYTES = 4096;
    private static final int ATTEMPTS = 3;
    private static final int OBJECT_ATTEMPTS = 8;
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RESPONSE_RESERVE = Duration.ofMinutes(1);

    private final Function<String, StateStore> stores;
    private final UnaryOperator<String> objects;
    private final Duration retryDelay;

    public DeploymentHook() {
        this(
                cluster -> new JsonStateStore(new DynamoDbDocumentStore(
                        DynamoDbDocumentStore.client(sdk -> {}), Deployment.variable("OUTRIGGER_TABLE"), cluster)),
                ConfigurationObjects.of(Deployment::ownClients)::read,
                Duration.ofSeconds(5));
    }

    DeploymentHook(Function<String, StateStore> stores, UnaryOperator<String> objects, Duration retryDelay) {
        this.stores = stores;
        this.objects = objects;
        this.retryDelay = retryDelay;
    }

    @Override
    public void handleRequest(InputStream event, OutputStream reply, Context context) throws IOException {
        Deadline deadline = Deadline.after(
                Duration.ofMillis(context.getRemainingTimeInMillis()).minus(RESPONSE_RESERVE));
        String response = handle(Payload.read(event), deadline);
        context.getLogger().log(response + "\n");
        reply.write(response.getBytes(UTF_8));
    }

    /** Always responds to CloudFormation, which would otherwise wait until its timeout. Returns a log line. */
    String handle(JsonNode request, Deadline deadline) throws IOException {
        ObjectNode response = Json.newObject().put("Status", "SUCCESS");
        for (String key : new String[] {"StackId", "RequestId", "LogicalResourceId"}) {
            response.put(key, request.path(key).asText());
        }
        String id = request.path("PhysicalResourceId").asText("none");
        String reason = "done";
        try {
            JsonNode properties = request.path("ResourceProperties");
            if (request.path("RequestType").asText().equals("Delete")) {
                reason = "nothing to delete";
            } else if (request.path("ResourceType").asText().equals("Custom::ValidConfiguration")) {
                id = validate(properties, id);
            } else if (request.path("ResourceType").asText().equals("Custom::Digest")) {
                id = Digest.of(properties.path("Text").asText());
            } else if (request.at("/OldResourceProperties/Mode").asText().equals("act")
                    && properties.path("Mode").asText().equals("observe")
                    && !awaitTaintsRemoved(properties.path("ClusterName").asText(), deadline)) {
                reason = "the function did not confirm that it removed its taints; run outrigger cleanup";
            }
        } catch (RuntimeException | Error failure) {
            response.put("Status", "FAILED");
            reason = failure instanceof BadInputException || failure instanceof ServiceException
                    ? String.valueOf(failure.getMessage())
                    : "unexpected " + failure.getClass().getName();
        }
        // Terraform invokes the hook directly, and takes an error for its answer.
        if (request.has("ResponseURL")) {
            send(
                    URI.create(request.path("ResponseURL").asText()),
                    truncatedBody(response.put("PhysicalResourceId", id), reason));
        } else if (response.path("Status").asText().equals("FAILED")) {
            throw Handler.withoutSecrets(new BadInputException(reason));
        }
        return response.put("Reason", reason).toString();
    }

    /**
     * Returns the physical resource ID, a digest of the accepted properties. A rollback sends those properties again,
     * and must succeed even if this release would reject them.
     */
    private String validate(JsonNode properties, String acceptedId) throws InterruptedIOException {
        String cluster = properties.path("ClusterName").asText();
        String mode = properties.path("Mode").asText();
        String configuration = properties.path("Configuration").asText();
        boolean poolsAllowed = properties.path("NodePools").asBoolean();
        String id = Digest.of(String.join("\n", cluster, mode, configuration) + (poolsAllowed ? "\nNodePools" : ""));
        if (!id.equals(acceptedId)) {
            Validator validator = ClusterConnector.validator(cluster, Setup.parseMode(mode));
            Settings settings = ConfigurationObjects.isAddress(configuration)
                    ? validator.parse(configuration.strip(), download(configuration))
                    : validator.parse("Configuration", configuration);
            if (!poolsAllowed) {
                refusePools(settings);
            }
        }
        return id;
    }

    private static void refusePools(Settings settings) {
        if (settings.get(ProviderOptions.PROVIDER) == ProviderName.AWS
                && !settings.get(ProviderOptions.NODE_POOLS).isEmpty()) {
            throw new BadInputException(settings.mistake(
                    ProviderOptions.NODE_POOLS,
                    "the stack has no permissions for them; deploy it with NodePools=true, or for a further cluster"
                            + " with the NodeInstanceProfile of its role's stack"));
        }
    }

    /** Tries again, because the same deployment may have granted the permission, and IAM takes seconds to apply it. */
    private String download(String address) throws InterruptedIOException {
        for (int attempt = 1; attempt < OBJECT_ATTEMPTS; attempt++) {
            try {
                return objects.apply(address);
            } catch (BadInputException | ServiceException perhapsTooEarly) {
                sleep();
            }
        }
        return objects.apply(address);
    }

    /**
     * Waits until the function has removed its taints, because the stack then revokes its permission to patch nodes. It
     * returns false instead of failing, so that nothing blocks a switch to observe mode.
     */
    private boolean awaitTaintsRemoved(String cluster, Deadline deadline) throws InterruptedIOException {
        try {
            StateStore store = stores.apply(cluster);
            while (store.load(deadline).state().actingSince() != null) {
                if (deadline.remaining().compareTo(retryDelay) <= 0) {
                    return false;
                }
                sleep();
            }
            return true;
        } catch (BadInputException | ServiceException unreadable) {
            return false;
        }
    }

    /**
     * Serializes the response within CloudFormation's size limit. The reason becomes one line, as stack events show it.
     */
    private static byte[] truncatedBody(ObjectNode response, String reason) {
        String line = reason.replaceFirst("\n +", " ").replaceAll("\n *", " | ");
        byte[] body = response.put("Reason", line).toString().getBytes(UTF_8);
        for (int length = line.length() * 9 / 10;
                body.length > MAX_RESPONSE_BYTES && length > 0;
                length = length * 9 / 10) {
            body = response.put("Reason", line.substring(0, length) + "... The log has the rest.")
                    .toString()
                    .getBytes(UTF_8);
        }
        return body;
    }

    /**
     * Sends no Content-Type, which the presigned URL's signature does not cover. The URL is a secret, so errors omit
     * it.
     */
    private void send(URI url, byte[] body) throws IOException {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpRequest put = HttpRequest.newBuilder(url)
                .timeout(CALL_TIMEOUT)
                .PUT(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        for (int attempt = 1; ; attempt++) {
            String failure;
            try {
                int status =
                        http.send(put, HttpResponse.BodyHandlers.discarding()).statusCode();
                if (status == 200) {
                    return;
                }
                failure = "HTTP " + status;
            } catch (IOException broken) {
                failure = broken.getClass().getSimpleName();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
            if (attempt == ATTEMPTS) {
                throw new IOException("the response to CloudFormation could not be delivered: " + failure);
            }
            sleep();
        }
    }

    private void sleep() throws InterruptedIOException {
        try {
            Thread.sleep(retryDelay.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
