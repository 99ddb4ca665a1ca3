package dev.outrigger.function.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.State;
import dev.outrigger.groups.aws.AwsNodeGroups;
import dev.outrigger.kubernetes.ApiConnection;
import dev.outrigger.kubernetes.Snapshots;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.StaticGroups;
import dev.outrigger.runtime.function.Log;
import dev.outrigger.runtime.function.Metric;
import dev.outrigger.runtime.function.SetupSource;
import dev.outrigger.store.dynamodb.DynamoDbDocumentStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.awssdk.services.sts.StsClient;

/**
 * Runs a dummy scan before the SnapStart snapshot, so that a restored function has its classes loaded and compiled. It
 * uses dummy data and credentials, opens no connection, and keeps no state.
 */
final class Priming {
    private static final String NAME = "priming";
    private static final Deadline DEADLINE = () -> Duration.ofMinutes(1);

    private Priming() {}

    static void run() throws IOException {
        AwsClients aws = new AwsClients(
                new CannedReplies(),
                Region.US_EAST_1,
                StaticCredentialsProvider.create(AwsSessionCredentials.create(NAME, NAME, NAME)));
        new Deployment(NAME, NAME, NAME, NAME, aws).dispatcher();
        Event.read(new ByteArrayInputStream("{\"schedule\": true}".getBytes(UTF_8)), NAME);
        ScanResult.Completed scan = decide();
        JsonReport.within(Integer.MAX_VALUE, scan);
        callAws(aws, scan.state());
        connect(aws);
        CloudWatch cloudWatch = new CloudWatch(NAME, NAME);
        cloudWatch.document("", List.of(new Metric.Value(Metric.NODES, 0, null)));
        cloudWatch.write(Log.Level.INFO, "ready for the snapshot", Map.of("event", "primed"));
    }

    static ScanResult.Completed decide() throws IOException {
        try (InputStream snapshot = Priming.class.getResourceAsStream("priming.json")) {
            Cluster cluster = Snapshots.read(List.of("-"), snapshot).cluster();
            Settings settings = Configuration.parse(
                    NAME, "nodeGroups: [{name: general, min: 0, max: 9, nodeSelector: {pool: general}}]");
            return ScanResult.Completed.dryRun(new Inputs(
                    cluster,
                    new StaticGroups(settings).list(cluster.nodes(), DEADLINE),
                    State.EMPTY,
                    settings,
                    Instant.parse("2026-06-01T12:00:00Z")));
        }
    }

    private static void callAws(AwsClients aws, State state) {
        ClusterParameters parameters =
                new ClusterParameters(aws.build(SsmClient.builder()), ConfigurationObjects.of(() -> aws), NAME);
        parameters.names();
        SetupSource source = parameters.source(NAME, entry -> {});
        Settings settings = source.parse(source.readConfiguration(DEADLINE), source.follow("{\"mode\": \"observe\"}"));
        new TickQueue(aws.build(SqsClient.builder()), NAME).fanOut(List.of(NAME), Instant.EPOCH);
        aws.build(EksClient.builder()).describeCluster(request -> request.name(NAME));
        aws.build(SecretsManagerClient.builder()).getSecretValue(request -> request.secretId(NAME));
        aws.build(StsClient.builder()).getCallerIdentity();
        callEc2(aws.build(Ec2Client.builder()));
        StateStore store =
                new JsonStateStore(new DynamoDbDocumentStore(aws.build(DynamoDbClient.builder()), NAME, NAME));
        store.load(DEADLINE);
        store.save(state, null, DEADLINE);
        // The provider builds its own HTTP client, so an interceptor aborts its request after signing.
        try (AwsNodeGroups groups = AwsNodeGroups.create(settings, builder -> {
            aws.applyIdentity(builder);
            builder.overrideConfiguration(overrides -> overrides.addExecutionInterceptor(new SendNothing()));
        })) {
            groups.diagnose(DEADLINE);
        }
    }

    /**
     * Primes the EC2 calls of a first scan, which the provider does not reach because its Auto Scaling call is aborted.
     */
    private static void callEc2(Ec2Client ec2) {
        ec2.describeLaunchTemplateVersions(
                request -> request.launchTemplateId(NAME).versions("$Latest"));
        ec2.describeInstanceTypes(request -> request.instanceTypesWithStrings(NAME));
        ec2.describeInstances(request -> request.maxResults(5));
        ec2.describeInstanceStatus(request -> request.maxResults(5));
        ec2.describeInstanceTypeOfferings(request -> request.maxResults(5));
        ec2.describeSubnets(request -> request.maxResults(5));
        ec2.describeImages(request -> request.imageIds(NAME));
    }

    private static void connect(AwsClients aws) throws IOException {
        new EksTokens(NAME, aws.region(), aws.credentials(), Clock.systemUTC()).get();
        ApiConnection.fromKubeconfigText(NAME, """
                current-context: priming
                contexts: [{name: priming, context: {cluster: priming, user: priming}}]
                clusters: [{name: priming, cluster: {server: "https://priming.invalid"}}]
                users: [{name: priming, user: {token: priming}}]
                """, null).close();
        try {
            // Use a separate context, so that the default one's random generator is not seeded before the snapshot.
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, null, null);
            SSLEngine hello = tls.createSSLEngine();
            hello.setUseClientMode(true);
            hello.wrap(
                    ByteBuffer.allocate(0),
                    ByteBuffer.allocate(hello.getSession().getPacketBufferSize()));
        } catch (GeneralSecurityException broken) {
            throw new IOException(broken);
        }
    }

    private static final class SendNothing implements ExecutionInterceptor {
        @Override
        public void beforeTransmission(Context.BeforeTransmission request, ExecutionAttributes attributes) {
            throw new ServiceException("not sent while priming");
        }
    }

    /** The SDK ignores unknown members, so one JSON reply and one XML reply serve all calls. */
    private static final class CannedReplies implements SdkHttpClient {
        private static final String JSON = """
                {"Parameter": {"Value": "{}"}, "Parameters": [{"Name": "priming", "Value": "{}"}], "cluster": {"name": "priming"}}""";
        private static final String XML = """
                <Response>
                  <GetCallerIdentityResult><Account>0</Account></GetCallerIdentityResult>
                  <launchTemplateVersionSet><item><launchTemplateData/></item></launchTemplateVersionSet>
                  <instanceTypeSet><item><vCpuInfo/><memoryInfo/><processorInfo/><networkInfo/></item></instanceTypeSet>
                  <reservationSet><item><instancesSet><item><placement/><instanceState/></item></instancesSet></item></reservationSet>
                </Response>""";

        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
            boolean query = request.httpRequest()
                    .firstMatchingHeader("Content-Type")
                    .orElse("")
                    .contains("form-urlencoded");
            return new ExecutableHttpRequest() {
                @Override
                public HttpExecuteResponse call() {
                    return HttpExecuteResponse.builder()
                            .response(SdkHttpResponse.builder().statusCode(200).build())
                            .responseBody(AbortableInputStream.create(
                                    new ByteArrayInputStream((query ? XML : JSON).getBytes(UTF_8))))
                            .build();
                }

                @Override
                public void abort() {}
            };
        }

        @Override
        public void close() {}
    }
}
