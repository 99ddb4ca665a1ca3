package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.store.dynamodb.DynamoDbDocumentStore;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.PolledQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** A stack's table, queue and parameters in the emulated account, made from the template as CloudFormation would. */
final class DeployedStack {
    private final AwsEmulator aws;
    private final String name;
    private final Map<String, String> parameters = new HashMap<>();
    private final PolledQueue interruptions;

    DeployedStack(AwsEmulator aws, String name, Map<String, String> parameters) {
        this.aws = aws;
        this.name = name;
        update(parameters);
        ObjectNode table = (ObjectNode) stack().only("AWS::DynamoDB::Table");
        table.remove("TimeToLiveSpecification");
        call("dynamodb", "DynamoDB_20120810.CreateTable", table.put("TableName", stack().output("Table")));
        call("sqs", "AmazonSQS.CreateQueue", Map.of("QueueName", stack().physicalName("Ticks")));
        interruptions = new PolledQueue(
                aws.account(),
                stack().physicalName("Interruptions"),
                stack().resource("Interruptions").get("VisibilityTimeout").asInt());
    }

    PolledQueue interruptions() {
        return interruptions;
    }

    Stack stack() {
        return new Stack(Stack.MAIN, name, Map.copyOf(parameters));
    }

    void update(Map<String, String> changed) {
        parameters.putAll(changed);
        putParametersOf(stack());
    }

    void putParametersOf(Stack stack) {
        stack.all("AWS::SSM::Parameter")
                .forEach(parameter ->
                        call("ssm", "AmazonSSM.PutParameter", ((ObjectNode) parameter).put("Overwrite", true)));
    }

    /** Returns the ARN. */
    static String createSecret(AwsEmulator aws, String name, String text) {
        String request = Stack.JSON
                .valueToTree(Map.of("Name", name, "SecretString", text))
                .toString();
        return Stack.parse(aws.account().json("secretsmanager", "secretsmanager.CreateSecret", request))
                .get("ARN")
                .asText();
    }

    ProcessBuilder command() {
        return LambdaPackage.command(stack(), aws.environment());
    }

    /** Starts an execution environment that shares no memory with earlier ones. */
    EmulatedLambda start() {
        return new EmulatedLambda(command());
    }

    JsonNode invokeCold(String payload) {
        try (EmulatedLambda function = start()) {
            return function.invoke(payload);
        }
    }

    /** The event that the schedule sends. */
    String minute() {
        return stack().only("AWS::Scheduler::Schedule").at("/Target/Input").asText();
    }

    /** The entries of every batch that the function has sent to SQS. */
    List<JsonNode> sentTicks() {
        return aws.proxy().calls().stream()
                .filter(call -> call.action().equals("SendMessageBatch"))
                .flatMap(call -> Stack.parse(call.body()).get("Entries").valueStream())
                .toList();
    }

    /** The event in which Lambda would deliver an SQS entry. */
    static String delivery(JsonNode entry) {
        return Stack.JSON
                .valueToTree(
                        Map.of("Records", List.of(Map.of("eventSource", "aws:sqs", "body", entry.get("MessageBody")))))
                .toString();
    }

    /** The clusters' state documents, without the item that lists the clusters. */
    List<JsonNode> storedItems() {
        return call("dynamodb", "DynamoDB_20120810.Scan", Map.of("TableName", stack().output("Table")))
                .get("Items")
                .valueStream()
                .filter(item -> !item.at("/cluster/S").asText().contains("/"))
                .toList();
    }

    /** Ends the lease of a killed invocation, which would otherwise take minutes. */
    void expireLease() {
        changeLease(lease -> new Lease(lease.owner(), Instant.now()));
    }

    /** Takes the lease as another invocation would. */
    void holdLease() {
        changeLease(lease -> new Lease("another", Instant.now().plus(Duration.ofMinutes(2))));
    }

    private void changeLease(UnaryOperator<Lease> change) {
        Deadline deadline = Deadline.after(Duration.ofMinutes(1));
        try (DynamoDbClient client = DynamoDbDocumentStore.client(sdk -> {
            sdk.endpointOverride(aws.endpoint());
            sdk.region(Region.of(AwsEmulator.REGION));
            sdk.credentialsProvider(() -> AwsBasicCredentials.create(AwsEmulator.KEY, AwsEmulator.KEY));
        })) {
            StateStore store = new JsonStateStore(
                    new DynamoDbDocumentStore(client, stack().output("Table"), parameters.get("ClusterName")));
            StateStore.Stored stored = store.load(deadline);
            assertThat(store.save(
                            stored.state().withLease(change.apply(stored.state().lease())), stored.version(), deadline))
                    .isPresent();
        }
    }

    private JsonNode call(String service, String target, Object request) {
        return Stack.parse(aws.account()
                .json(service, target, Stack.JSON.valueToTree(request).toString()));
    }
}
