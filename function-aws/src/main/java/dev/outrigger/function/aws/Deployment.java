package dev.outrigger.function.aws;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.metrics.OtlpExporter;
import dev.outrigger.store.dynamodb.DynamoDbDocumentStore;
import java.time.Clock;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.ssm.SsmClient;

/** The stack's resources, and the factory for the components that use them. Creating them makes no AWS call. */
record Deployment(String stack, String table, String queueUrl, String interruptionsUrl, AwsClients aws) {
    static Deployment fromEnvironment() {
        AwsClients aws = ownClients();
        return new Deployment(
                variable("OUTRIGGER_STACK"),
                variable("OUTRIGGER_TABLE"),
                variable("OUTRIGGER_QUEUE_URL"),
                variable("OUTRIGGER_INTERRUPTIONS_URL"),
                aws);
    }

    /** With the function's role, in its region. */
    static AwsClients ownClients() {
        return new AwsClients(
                AwsClients.defaultHttpClient(),
                Region.of(variable("AWS_REGION")),
                DefaultCredentialsProvider.builder().build());
    }

    Dispatcher dispatcher() {
        Clock clock = Clock.systemUTC();
        ClusterParameters parameters =
                new ClusterParameters(aws.build(SsmClient.builder()), ConfigurationObjects.of(() -> aws), stack);
        DynamoDbClient dynamoDb = DynamoDbDocumentStore.client(aws::applyIdentity);
        Function<String, Host> hosts = cluster -> {
            ClusterConnector connector = new ClusterConnector(cluster, aws);
            CloudWatch cloudWatch = new CloudWatch(stack, cluster);
            return new Host(
                    parameters.source(cluster, connector::follow),
                    connector,
                    new DynamoDbDocumentStore(dynamoDb, table, cluster),
                    cloudWatch,
                    cloudWatch,
                    new OtlpExporter(cluster, deadline -> connector.otlpHeaders(), clock),
                    clock);
        };
        SqsClient sqs = aws.build(SqsClient.builder());
        return new Dispatcher(
                new KnownClusters(parameters::names, new DynamoDbDocumentStore(dynamoDb, table, KnownClusters.KEY)),
                hosts,
                new TickQueue(sqs, queueUrl),
                new InterruptionReceiver(
                        new InterruptionQueue(sqs, interruptionsUrl), new CloudWatch(stack, ""), clock),
                clock);
    }

    static String variable(String name) {
        String value = System.getenv(name);
        if (value == null) {
            throw new BadInputException("the function's environment lacks " + name + "; deploy it with template.yaml");
        }
        return value;
    }
}
