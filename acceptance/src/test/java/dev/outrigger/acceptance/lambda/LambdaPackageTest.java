package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.aws.FakePrices;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the packaged function does around a scan, against a real API server. */
class LambdaPackageTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String DOCTOR = "{\"doctor\": true}";

    private static EksCluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = new EksCluster(AWS, "prod", ControlPlane.of(KubernetesVersion.NEWEST));
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    private static DeployedStack deploy(String name, Map<String, String> parameters) {
        DeployedStack deployed = new DeployedStack(AWS, name, Map.of("ClusterName", cluster.name));
        cluster.admit(deployed.stack());
        deployed.update(parameters);
        return deployed;
    }

    @Test
    void primingCallsNothingAndARestoredFunctionUsesOnlyTheCredentialsAndSettingsOfItsOwnTime() throws IOException {
        DeployedStack deployed = deploy("restored", Map.of("Configuration", "before: the snapshot"));
        HttpServer credentials = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        List<String> asked = new CopyOnWriteArrayList<>();
        credentials.createContext("/", exchange -> {
            try (exchange) {
                asked.add(exchange.getRequestHeaders().getFirst("Authorization"));
                exchange.sendResponseHeaders(200, 0);
                Stack.JSON.writeValue(
                        exchange.getResponseBody(),
                        Map.of(
                                "AccessKeyId",
                                "restored",
                                "SecretAccessKey",
                                "secret",
                                "Token",
                                "session-token",
                                "Expiration",
                                Instant.now().plusSeconds(3600).toString()));
            }
        });
        credentials.start();
        // Under SnapStart, Lambda serves credentials and sets no access key.
        ProcessBuilder command = deployed.command();
        command.environment().keySet().removeIf(key -> key.contains("ACCESS_KEY"));
        command.environment()
                .put(
                        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                        "http://" + Loopback.HOST + ":"
                                + credentials.getAddress().getPort() + "/");
        command.environment().put("AWS_CONTAINER_AUTHORIZATION_TOKEN", "for-this-environment");

        try (SnapStartLambda function = new SnapStartLambda(command, true)) {
            assertThat(FunctionOutput.of(function.output()).events("primed"))
                    .as(function::output)
                    .hasSize(1);
            assertThat(FunctionOutput.of(function.output()).metrics()).isEmpty();
            assertThat(AWS.proxy().calls()).isEmpty();
            assertThat(asked).isEmpty();

            deployed.update(Map.of("Configuration", "{}"));
            cluster.admit("restored", "secret", deployed.stack());
            JsonNode report = function.invoke("{}");

            assertThat(report.get("nodeGroups").findValuesAsText("name")).contains(cluster.group);
            assertThat(asked).containsOnly("for-this-environment");
            assertThat(AWS.proxy().calls()).extracting(AwsCall::accessKey).containsOnly("restored");
            assertThat(function.output()).doesNotContain("session-token", "k8s-aws-v1");
        } finally {
            credentials.stop(0);
        }
    }

    @Test
    void aWarmFunctionTicksQuietlyFollowsItsParametersAndFeedsEveryAlarmAndGraph() {
        DeployedStack deployed =
                deploy("warm", Map.of("Configuration", "{scanInterval: 20s, emitPerNodegroupMetrics: true}"));
        try (EmulatedLambda function = deployed.start()) {
            function.invoke(deployed.minute());

            assertThat(deployed.sentTicks())
                    .extracting(tick -> tick.get("DelaySeconds").asInt())
                    .containsExactly(20, 40);
            assertThat(AWS.proxy().actions()).containsSubsequence("sqs:SendMessageBatch", "dynamodb:GetItem");
            assertFeedsEveryAlarmAndGraph(FunctionOutput.of(function.output()), deployed.stack());

            function.invoke("{}");
            int before = AWS.proxy().calls().size();
            function.invoke(DeployedStack.delivery(deployed.sentTicks().get(1)));

            assertThat(AWS.proxy().actions().stream().skip(before)).containsExactly("dynamodb:GetItem");

            deployed.update(Map.of("Mode", "act"));
            cluster.admit(deployed.stack());
            assertThat(function.invoke("{}").get("mode").asText()).isEqualTo("act");

            JsonNode otherAutoscaler = cluster.admin()
                    .create(Workload.named("cluster-autoscaler")
                            .namespace("kube-system")
                            .set("/spec/containers/0/image", "registry.invalid/autoscaling/cluster-autoscaler:v1.30.7")
                            .deployment(1));
            JsonNode withOtherAutoscaler = function.invoke("{}");
            cluster.admin().delete(cluster.admin().pathOf(otherAutoscaler));
            assertThat(withOtherAutoscaler.get("mode").asText()).isEqualTo("observe");

            deployed.update(Map.of("Configuration", "scanIntervall: {}"));
            assertThat(deployed.invokeCold("{}").at("/notices/0/message").asText())
                    .contains("last good", "/outrigger/warm/configuration/prod", "scanIntervall");
            function.invoke("{}");
            deployed.update(Map.of("Configuration", "{provider: openshift}"));
            assertThat(function.refusalOf("{}")).contains("machine.openshift.io");
            FunctionOutput output = FunctionOutput.of(function.output());
            assertThat(output.valuesFor(alarm(deployed.stack(), "ScanSucceeded")))
                    .containsExactly(1, 1, 1, 1, 1, 0);
            assertThat(output.valuesFor(alarm(deployed.stack(), "Halted"))).containsExactly(0, 0, 0, 1, 0);
            assertThat(output.valuesFor(alarm(deployed.stack(), "BadConfiguration")))
                    .containsExactly(0, 0, 0, 0, 1);
            assertThat(output.events("scanFailed")).singleElement().satisfies(line -> {
                assertThat(line.get("level").asText()).isEqualTo("ERROR");
                assertThat(line.get("cluster").asText()).isEqualTo("prod");
                assertThat(line.get("message").asText()).contains("machine.openshift.io");
                assertThat(line.get("function_request_id").asText()).isNotEmpty();
            });
        }
    }

    @Test
    void theHookFailsAWrongDeploymentAndLetsASwitchToObservingThrough() throws IOException {
        String address = "s3://settings/outrigger/hook/prod.yaml";
        AWS.account().putObject(address, "scaleDownEnable: false");
        Stack stack = deploy("hook", Map.of("ConfigurationBucket", "settings", "Configuration", address))
                .stack();
        HttpServer cloudFormation = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        List<JsonNode> answers = new CopyOnWriteArrayList<>();
        cloudFormation.createContext("/", exchange -> {
            try (exchange) {
                answers.add(Stack.JSON.readTree(exchange.getRequestBody()));
                exchange.sendResponseHeaders(200, -1);
            }
        });
        cloudFormation.start();

        try (EmulatedLambda hook =
                new EmulatedLambda(LambdaPackage.command(stack, "DeploymentHook", AWS.environment()))) {
            for (String type : List.of("Custom::ValidConfiguration", "Custom::MarksUndone")) {
                hook.invoke(Stack.JSON.writeValueAsString(Map.of(
                        "RequestType",
                        "Update",
                        "ResourceType",
                        type,
                        "ResourceProperties",
                        stack.only(type),
                        "OldResourceProperties",
                        Map.of("Mode", "act"),
                        "ResponseURL",
                        "http://" + Loopback.HOST + ":"
                                + cloudFormation.getAddress().getPort() + "/")));
            }
        } finally {
            cloudFormation.stop(0);
        }

        assertThat(answers)
                .map(answer -> answer.get("Status").asText() + " "
                        + answer.get("Reason").asText())
                .containsExactly(
                        "FAILED " + address + ":1: scaleDownEnable: unknown key; did you mean scaleDownEnabled?",
                        "SUCCESS done");
        IamRequests.assertAllowed(AWS.proxy().calls(), stack, cluster);
    }

    @Test
    void theRoleHasNoPermissionThatTheCodeDoesNotUse() {
        String address = "s3://settings/outrigger/rights/prod.yaml";
        AWS.account()
                .putObject(address, "{nodes: ['0:1:managed', '0:1:legacy', '0:1:recommended'], lookUpPrices: true}");
        DeployedStack deployed = deploy("rights", Map.of("ConfigurationBucket", "settings", "Configuration", address));
        givenGroupsOfEveryKind();

        try (EmulatedLambda function = deployed.start()) {
            JsonNode findings = function.invoke(DOCTOR);

            assertThat(findings.toString())
                    .contains("dynamodb:PutItem", "sqs:SendMessage", "node group managed")
                    .doesNotContain("\"passed\":false");
        }
        IamRequests.assertAllowed(AWS.proxy().calls(), deployed.stack(), cluster);
        Set<String> unused = new IamPolicy(deployed.stack()).actions();
        AWS.proxy()
                .calls()
                .forEach(call -> unused.remove(IamRequests.of(call, cluster).action()));
        assertThat(unused)
                .as("what Lambda itself needs")
                .containsExactly(
                        "logs:CreateLogStream",
                        "logs:PutLogEvents",
                        "sqs:DeleteMessage",
                        "sqs:GetQueueAttributes",
                        "sqs:ReceiveMessage");
    }

    @Test
    void aKubeconfigComesFromSecretsManagerAndDoctorNamesTheMissingPermissions() {
        String secret = DeployedStack.createSecret(AWS, "prod-kubeconfig", cluster.kubeconfig());
        DeployedStack deployed = deploy("secret", Map.of("KubeconfigSecretArn", secret));

        try (EmulatedLambda function = deployed.start()) {
            assertThat(function.invoke("{\"dryRun\": true}").get("nodes")).hasSize(1);
            IamRequests.assertAllowed(AWS.proxy().calls(), deployed.stack(), cluster);

            AWS.proxy()
                    .always(
                            "GetSecretValue",
                            (call, forward) -> AwsReply.json("{\"SecretBinary\": \"a2luZDogQ29uZmln\"}"));
            assertThat(function.invoke(DOCTOR).toString()).contains("store its text with --secret-string");

            for (String action : List.of("GetSecretValue", "SendMessageBatch")) {
                AWS.proxy().always(action, (call, forward) -> AwsReply.denied(call));
            }
            assertThat(function.invoke(DOCTOR).get("checks"))
                    .filteredOn(check -> !check.get("passed").asBoolean())
                    .extracting(check -> check.get("detail").asText().replaceFirst(" .*", ""))
                    .containsExactlyInAnyOrder("secretsmanager:GetSecretValue", "sqs:SendMessage");
            assertThat(function.output()).doesNotContain("certificate-authority-data");
        }
    }

    @Test
    void aFurtherClusterIsReachedThroughItsRoleAndHasItsOwnStateAndMetrics() {
        DeployedStack deployed = deploy("fleet", Map.of("ManyClusters", "true"));
        Stack role = new Stack(
                Stack.CLUSTER_ROLE,
                "role",
                Map.of(
                        "OutriggerStack",
                        "fleet",
                        "FunctionRoleArn",
                        deployed.stack().output("RoleArn"),
                        "ClusterName",
                        "prod"));
        Stack further = new Stack(
                Stack.FURTHER_CLUSTER,
                "other",
                Map.of(
                        "OutriggerStack",
                        "fleet",
                        "ClusterName",
                        "other",
                        "RoleArn",
                        role.output("RoleArn"),
                        "Configuration",
                        "clusterName: prod"));
        deployed.putParametersOf(further);
        cluster.admit("assumed", "secret", role);
        AWS.proxy()
                .always(
                        "AssumeRole",
                        (call, forward) -> AwsReply.result(
                                call, """
                <Credentials><AccessKeyId>assumed</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
                <SessionToken>token</SessionToken><Expiration>%s</Expiration></Credentials>""".formatted(Instant.now().plusSeconds(3600))));

        try (EmulatedLambda function = deployed.start()) {
            function.invoke(deployed.minute());
            assertThat(deployed.sentTicks()).hasSize(2);
            function.invoke(DeployedStack.delivery(deployed.sentTicks().get(0)));

            FunctionOutput output = FunctionOutput.of(function.output());
            assertThat(output.valuesFor(alarm(further, "ScanSucceeded")))
                    .as(function::output)
                    .containsExactly(1);
            assertThat(output.valuesFor(alarm(deployed.stack(), "ScanSucceeded")))
                    .isEmpty();
            assertThat(deployed.storedItems())
                    .extracting(item -> item.at("/cluster/S").asText())
                    .containsExactly("other");
            assertThat(function.refusalOf("{\"dryRun\": true}")).contains("one of other, prod");
        }
        Map<Boolean, List<AwsCall>> assumed = AWS.proxy().calls().stream()
                .collect(Collectors.partitioningBy(call -> call.accessKey().equals("assumed")));
        IamRequests.assertAllowed(assumed.get(true), role, cluster);
        IamRequests.assertAllowed(assumed.get(false), deployed.stack(), cluster);
        assertThat(assumed.get(false)).extracting(AwsCall::service).doesNotContain("autoscaling", "eks", "ec2");
    }

    private static void assertFeedsEveryAlarmAndGraph(FunctionOutput output, Stack stack) {
        assertThat(stack.all("AWS::CloudWatch::Alarm"))
                .allSatisfy(alarm -> assertThat(output.valuesFor(alarm)).hasSize(1));
        JsonNode dashboard = Stack.parse(
                stack.only("AWS::CloudWatch::Dashboard").get("DashboardBody").asText());
        Pattern search = Pattern.compile("SEARCH\\('\\{\"(.*)\",Cluster} MetricName=\"(\\w+)\"', '(Maximum|Sum)'\\)");
        assertThat(dashboard.findValuesAsText("expression")).isNotEmpty().allSatisfy(expression -> {
            Matcher parts = search.matcher(expression);
            assertThat(parts.matches()).as(expression).isTrue();
            ObjectNode graph = ((ObjectNode) alarm(stack, "ScanSucceeded"))
                    .put("Namespace", parts.group(1))
                    .put("MetricName", parts.group(2));
            assertThat(output.valuesFor(graph)).as(expression).hasSize(1);
        });
        assertThat(output.metrics())
                .filteredOn(document -> document.has("GroupMax"))
                .extracting(document -> document.get("NodeGroup").asText())
                .containsExactly(cluster.group);
    }

    private static JsonNode alarm(Stack stack, String metric) {
        return stack.all("AWS::CloudWatch::Alarm").stream()
                .filter(alarm -> alarm.get("MetricName").asText().equals(metric))
                .findFirst()
                .orElseThrow();
    }

    /** A managed group that picks its types by attribute, which the emulator cannot do, one whose image is a parameter, and one of Spot instances with a launch configuration. */
    private static void givenGroupsOfEveryKind() {
        String actTag = "k8s.io/cluster-autoscaler/" + cluster.name;
        AWS.account()
                .createGroup(
                        "managed",
                        "m5.xlarge",
                        0,
                        1,
                        0,
                        Map.of("eks:cluster-name", cluster.name, "eks:nodegroup-name", "workers", actTag, "owned"));
        AWS.account()
                .query(
                        "autoscaling",
                        "CreateLaunchConfiguration",
                        Map.of(
                                "LaunchConfigurationName",
                                "legacy",
                                "SpotPrice",
                                "1",
                                "ImageId",
                                "ami-12c6146b",
                                "InstanceType",
                                "m5.xlarge"));
        AWS.account()
                .createGroup("legacy", 0, 1, 0, Map.of(actTag, "owned"), Map.of("LaunchConfigurationName", "legacy"));
        AWS.account().createGroup("recommended", "m5.xlarge", 0, 1, 0, Map.of(actTag, "owned"));
        String byParameter = AWS.account()
                .ec2("DescribeLaunchTemplates", "launchTemplateId", Map.of("LaunchTemplateName.1", "recommended"));
        new FakePrices(AWS.proxy()).onDemand("m5.xlarge", 0.192).spot("m5.xlarge", AwsAccount.ZONE, 0.07);
        AWS.proxy()
                .always(
                        "DescribeNodegroup",
                        (call, forward) -> AwsReply.json(
                                "{\"nodegroup\": {\"nodegroupName\": \"workers\", \"status\": \"ACTIVE\"}}"));
        AWS.proxy()
                .always(
                        "GetParameters",
                        (call, forward) -> AwsReply.json("{\"Parameters\": [{\"Value\": \"ami-12c6146b\"}]}"));
        AWS.proxy()
                .always(
                        "DescribeLaunchTemplateVersions",
                        (call, forward) -> call.parameters().containsValue(byParameter)
                                ? forward.call().replace("ami-12c6146b", "resolve:ssm:/aws/service/eks/image")
                                : forward.call()
                                        .replace(
                                                "<instanceType>m5.xlarge</instanceType>",
                                                "<instanceRequirements><vCpuCount><min>4</min></vCpuCount><memoryMiB><min>8192</min></memoryMiB></instanceRequirements>"));
        Map.of(
                        "DescribeImages", "<imagesSet><item><architecture>x86_64</architecture></item></imagesSet>",
                        "GetInstanceTypesFromInstanceRequirements",
                                "<instanceTypeSet><item><instanceType>m5.xlarge</instanceType></item></instanceTypeSet>")
                .forEach((action, xml) -> AWS.proxy()
                        .always(
                                action,
                                (call, forward) -> new AwsReply(200, "text/xml", "<Response>" + xml + "</Response>")));
    }
}
