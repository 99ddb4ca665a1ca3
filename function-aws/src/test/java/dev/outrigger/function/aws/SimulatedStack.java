package dev.outrigger.function.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Connector;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.function.Json;
import dev.outrigger.runtime.function.Log;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.store.dynamodb.DynamoDbDocumentStore;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.PolledQueue;
import java.io.ByteArrayInputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** A stack whose parameters, queue and table are in the AWS emulator, and whose clusters are simulated. */
final class SimulatedStack {
    /** When every simulation starts. */
    static final Instant START = new Simulation().timeline().now();

    private final AwsEmulator aws;
    private final String stackName = "stack-" + UUID.randomUUID();
    private final Map<String, Connector> connectors = new ConcurrentHashMap<>();
    private final List<Output> outputs = new CopyOnWriteArrayList<>();
    private final ClusterParameters parameters;
    private final TickQueue queue;
    private final PolledQueue events;
    private final InterruptionQueue interruptions;
    private final DynamoDbClient dynamoDb;

    /** A log line's event, or a metric as {@code name=value}. */
    private record Output(String cluster, String text) {}

    record Sent(TickMessage tick, int delaySeconds) {}

    SimulatedStack(AwsEmulator aws) {
        this.aws = aws;
        aws.account().createStateTable(stackName);
        String queueUrl = json(aws.account()
                        .json("sqs", "AmazonSQS.CreateQueue", "{\"QueueName\": \"" + stackName + "\"}"))
                .get("QueueUrl")
                .asText();
        AwsClients clients = new AwsClients(
                AwsClients.defaultHttpClient(),
                Region.of(AwsEmulator.REGION),
                StaticCredentialsProvider.create(AwsBasicCredentials.create(AwsEmulator.KEY, AwsEmulator.KEY)));
        parameters = new ClusterParameters(
                clients.build(SsmClient.builder().endpointOverride(aws.endpoint())),
                new ConfigurationObjects(() -> clients.build(S3Client.builder().endpointOverride(aws.endpoint()))),
                stackName);
        SqsClient sqs = clients.build(SqsClient.builder().endpointOverride(aws.endpoint()));
        queue = new TickQueue(sqs, queueUrl);
        // With no visibility timeout, a test need not wait for a message that the function has left alone.
        events = new PolledQueue(aws.account(), stackName + "-interruptions", 0);
        interruptions = new InterruptionQueue(sqs, events.url());
        dynamoDb = clients.build(DynamoDbClient.builder().endpointOverride(aws.endpoint()));
    }

    Simulation add(String cluster, String mode, String configuration) {
        put("clusters/" + cluster, "{\"mode\": \"" + mode + "\"}");
        put("configuration/" + cluster, configuration);
        Simulation simulation = new Simulation();
        Ports ports = simulation.ports();
        connect(cluster, (settings, deadline) -> new Adapters(ports.cluster(), ports.groups(), ports.publisher()));
        return simulation;
    }

    void put(String parameter, String value) {
        ObjectNode request = Json.newObject()
                .put("Name", "/outrigger/" + stackName + "/" + parameter)
                .put("Value", value)
                .put("Type", "String")
                .put("Overwrite", true);
        aws.account().json("ssm", "AmazonSSM.PutParameter", request.toString());
    }

    void connect(String cluster, Connector connector) {
        connectors.put(cluster, connector);
    }

    PolledQueue events() {
        return events;
    }

    ClusterParameters parameters() {
        return parameters;
    }

    StateStore store(String cluster) {
        return new JsonStateStore(new DynamoDbDocumentStore(dynamoDb, stackName, cluster));
    }

    /** A new execution environment, with its clock fixed at this time. */
    Dispatcher environment(Instant now) {
        Clock clock = Clock.fixed(now, ZoneOffset.UTC);
        Function<String, Host> hosts = cluster -> new Host(
                parameters.source(cluster, entry -> {}),
                connectors.get(cluster),
                new DynamoDbDocumentStore(dynamoDb, stackName, cluster),
                logOf(cluster),
                (values, deadline) -> values.forEach(
                        value -> outputs.add(new Output(cluster, value.metric().label() + "=" + value.amount()))),
                Measurements.Exporter.NONE,
                clock);
        return new Dispatcher(
                new KnownClusters(parameters::names, new DynamoDbDocumentStore(dynamoDb, stackName, KnownClusters.KEY)),
                hosts,
                queue,
                new InterruptionReceiver(interruptions, logOf(""), clock),
                clock);
    }

    private Log logOf(String cluster) {
        return (level, message, fields) ->
                outputs.add(new Output(cluster, fields.get("event").toString()));
    }

    static JsonNode invoke(Dispatcher environment, String event) {
        return invoke(environment, event, deadline());
    }

    static JsonNode invoke(Dispatcher environment, String event, Deadline deadline) {
        return json(new String(
                environment.handle(
                        new ByteArrayInputStream(event.getBytes(UTF_8)),
                        UUID.randomUUID().toString(),
                        deadline),
                UTF_8));
    }

    static void deliver(Dispatcher environment, TickMessage tick) {
        ObjectNode event = Json.newObject();
        event.putArray("Records").addObject().put("body", tick.body());
        invoke(environment, event.toString());
    }

    static Deadline deadline() {
        return Deadline.after(Duration.ofMinutes(2));
    }

    List<Sent> sent() {
        return aws.proxy().calls().stream()
                .filter(call -> call.action().equals("SendMessageBatch"))
                .flatMap(call -> json(call.body()).get("Entries").valueStream())
                .map(entry -> new Sent(
                        TickMessage.parse(entry.get("MessageBody").asText()),
                        entry.get("DelaySeconds").asInt()))
                .toList();
    }

    List<String> outputOf(String cluster) {
        return outputs.stream()
                .filter(each -> each.cluster().equals(cluster))
                .map(Output::text)
                .toList();
    }

    private static JsonNode json(String text) {
        return Json.object("the reply", text);
    }
}
