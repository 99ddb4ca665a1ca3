package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsEmulator;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
    private static final String GROUP = Stack.arn("autoscaling", "autoScalingGroup:1f2e:autoScalingGroupName/general");
    private static final Set<String> OWN_TAG = Set.of("aws:ResourceTag/k8s.io/cluster-autoscaler/prod");
    private static final Map<String, String> IN_VPC =
            Map.of("SubnetIds", "subnet-1,subnet-2", "VpcId", "vpc-1", "ClusterSecurityGroupId", "sg-1");

    private static final String KEY = Stack.arn("kms", "key/1f2e");
    private static final String OWN_ROLE = "arn:aws:iam::123456789012:role/own";

    private static Stack stack(Map<String, String> parameters) {
        Map<String, String> all = new HashMap<>(parameters);
        all.put("ClusterName", "prod");
        return new Stack(Stack.MAIN, "outrigger", all);
    }

    private static Stack clusterRole(String mode) {
        return new Stack(
                Stack.CLUSTER_ROLE,
                "prod-role",
                Map.of(
                        "OutriggerStack",
                        "outrigger",
                        "FunctionRoleArn",
                        stack(Map.of()).output("RoleArn"),
                        "ClusterName",
                        "prod",
                        "Mode",
                        mode));
    }

    @Test
    void passCfnLint() {
        // The package's own launcher imports a module that it does not have.
        List<String> arguments = List.of(
                "-c",
                "from cfnlint.runner import main; main()",
                "--include-checks",
                "I",
                "--template",
                Stack.MAIN,
                Stack.FURTHER_CLUSTER,
                Stack.CLUSTER_ROLE);
        ProcessBuilder command = ChildProcess.command(Programs.installed("aws", "python"), arguments);
        try (ChildProcess lint =
                ChildProcess.start(command.directory(Programs.projectRoot().toFile()))) {
            assertThat(lint.awaitExit()).as(lint::output).isZero();
        }
    }

    @Test
    void aNewStackCanChangeNothingButItsOwnStateQueueAndLog() {
        Stack stack = stack(Map.of());

        assertThat(new IamPolicy(stack).actions())
                .filteredOn(action -> !action.matches(".*:(Describe|Get).*"))
                .containsExactly(
                        "dynamodb:PutItem",
                        "logs:CreateLogStream",
                        "logs:PutLogEvents",
                        "sqs:ChangeMessageVisibility",
                        "sqs:DeleteMessage",
                        "sqs:ReceiveMessage",
                        "sqs:SendMessage");
        assertThat(stack.only("AWS::EKS::AccessEntry").get("KubernetesGroups")).hasToString("[\"outrigger-observer\"]");
        assertThat(Stack.parse(stack.output("MapRoles")).get("groups")).hasToString("[\"outrigger-observer\"]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "autoscaling:LaunchInstances",
                "autoscaling:SetDesiredCapacity",
                "autoscaling:SetInstanceProtection",
                "autoscaling:TerminateInstanceInAutoScalingGroup"
            })
    void actingIsLimitedToGroupsThatAreTaggedForThisCluster(String action) {
        for (Stack acting : List.of(stack(Map.of("Mode", "act")), clusterRole("act"))) {
            IamPolicy policy = new IamPolicy(acting);
            assertThat(policy.allows(new IamPolicy.Request(action, GROUP, OWN_TAG)))
                    .isTrue();
            assertThat(policy.allows(new IamPolicy.Request(
                            action, GROUP, Set.of("aws:ResourceTag/k8s.io/cluster-autoscaler/staging"))))
                    .isFalse();
            assertThat(policy.allows(
                            new IamPolicy.Request(action, GROUP.replace(AwsEmulator.REGION, "eu-west-1"), OWN_TAG)))
                    .isFalse();
        }
        assertThat(new IamPolicy(clusterRole("observe")).actions()).doesNotContain(action);
    }

    @Test
    void aFleetIsCreatedOnlyThroughAnotherServiceSuchAsAutoScaling() {
        String fleet = Stack.arn("ec2", "fleet/fleet-1f2e");
        for (Stack acting : List.of(stack(Map.of("Mode", "act")), clusterRole("act"))) {
            IamPolicy policy = new IamPolicy(acting);
            assertThat(policy.allows(new IamPolicy.Request("ec2:CreateFleet", fleet, Set.of("aws:ViaAWSService"))))
                    .isTrue();
            assertThat(policy.allows(new IamPolicy.Request("ec2:CreateFleet", fleet)))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "dynamodb:PutItem, dynamodb, table/another",
        "sqs:SendMessage, sqs, another",
        "ssm:GetParameter, ssm, parameter/outrigger/outrigger-2/clusters/prod",
        "sqs:ChangeMessageVisibility, sqs, another",
        "ssm:GetParameters, ssm, parameter/aws/service/own",
        "eks:DescribeCluster, eks, cluster/prod-2",
        "eks:DescribeNodegroup, eks, nodegroup/prod-2/general/1f2e",
        "secretsmanager:GetSecretValue, secretsmanager, secret:database-AbCdEf"
    })
    void noPermissionCoversAnotherOwnersResource(String action, String service, String resource) {
        IamPolicy policy = new IamPolicy(stack(Map.of("Mode", "act", "ManyClusters", "true")));

        assertThat(policy.actions()).contains(action);
        assertThat(policy.allows(new IamPolicy.Request(action, Stack.arn(service, resource))))
                .isFalse();
    }

    @Test
    void aFurtherClustersRoleHasTheFunctionsClusterPermissionsAndMayBeAssumedOnlyOnRequest() {
        Stack role = clusterRole("act");
        IamPolicy.Request assume = new IamPolicy.Request("sts:AssumeRole", role.output("RoleArn"));

        assertThat(new IamPolicy(stack(Map.of("Mode", "act"))).actions())
                .filteredOn(action -> action.matches("(autoscaling|ec2|eks|pricing):.*|ssm:GetParameters"))
                .containsExactlyElementsOf(new IamPolicy(role).actions());
        assertThat(new IamPolicy(stack(Map.of())).allows(assume)).isFalse();
        assertThat(new IamPolicy(stack(Map.of("ManyClusters", "true"))).allows(assume))
                .isTrue();
    }

    @Test
    void everyTriggerReachesTheSnapshotAndNoneReplaysATick() {
        Stack stack = stack(Map.of());
        String alias = stack.physicalName("FunctionAliaslive");
        JsonNode schedule = stack.only("AWS::Scheduler::Schedule");
        JsonNode queue = stack.resource("Ticks");

        assertThat(stack.resource("Function").at("/SnapStart/ApplyOn").asText()).isEqualTo("PublishedVersions");
        assertThat(schedule.at("/Target/Arn").asText()).isEqualTo(alias);
        assertThat(stack.all("AWS::Lambda::EventSourceMapping"))
                .map(mapping -> mapping.get("FunctionName").asText())
                .containsExactly(alias, alias);
        assertThat(schedule.has("Name"))
                .as("a name would clash with a second stack's")
                .isFalse();
        assertThat(schedule.at("/Target/RetryPolicy/MaximumRetryAttempts").asInt(-1))
                .isZero();
        assertThat(stack.only("AWS::Lambda::EventInvokeConfig")
                        .get("MaximumRetryAttempts")
                        .asInt())
                .isZero();
        assertThat(queue.get("MessageRetentionPeriod").asInt())
                .isLessThan(queue.get("VisibilityTimeout").asInt());
    }

    @Test
    void interruptionsReachTheFunctionAtOnceThroughAQueueToWhichOnlyTheStacksRulesSend() {
        Stack stack = stack(Map.of());
        String arn = Stack.arn("sqs", stack.physicalName("Interruptions"));
        JsonNode queue = stack.resource("Interruptions");
        JsonNode mapping = stack.resource("FunctionInterruption");
        JsonNode grants = stack.only("AWS::SQS::QueuePolicy").at("/PolicyDocument/Statement");

        assertThat(stack.all("AWS::Events::Rule"))
                .map(rule -> rule.at("/Targets/0/Arn").asText())
                .containsExactly(arn, arn, arn);
        assertThat(grants).hasSize(1);
        assertThat(grants.at("/0/Condition/ArnEquals/aws:SourceArn"))
                .map(JsonNode::asText)
                .allMatch(rule -> rule.endsWith("Rule"))
                .hasSize(3);
        assertThat(queue.get("SqsManagedSseEnabled").asBoolean()).isTrue();
        assertThat(queue.get("VisibilityTimeout"))
                .as("the least that Lambda accepts")
                .isEqualTo(stack.resource("Function").get("Timeout"));
        assertThat(mapping.get("EventSourceArn").asText()).isEqualTo(arn);
        assertThat(mapping.get("Enabled").asBoolean()).isTrue();
        assertThat(mapping.has("MaximumBatchingWindowInSeconds")).isFalse();
        assertThat(mapping.get("FunctionResponseTypes")).hasToString("[\"ReportBatchItemFailures\"]");
        assertThat(stack.resource("Function").has("ReservedConcurrentExecutions"))
                .as("an event would wait for a tick")
                .isFalse();
    }

    @Test
    void interruptionEventsCanBeTurnedOff() {
        Stack stack = stack(Map.of("InterruptionEvents", "false"));

        assertThat(stack.all("AWS::Events::Rule")).isEmpty();
        assertThat(stack.all("AWS::SQS::QueuePolicy")).isEmpty();
        assertThat(stack.resource("FunctionInterruption").get("Enabled").asBoolean(true))
                .isFalse();
    }

    @Test
    void aVersionIsPublishedExactlyWhenAParameterChangesTheFunction() {
        Stack plain = stack(Map.of());
        for (Map<String, String> change : List.of(
                Map.of("MemorySize", "2048"),
                Map.of("SnapStart", "false"),
                IN_VPC,
                Map.of("KmsKeyArn", KEY),
                Map.of("FunctionRoleArn", OWN_ROLE),
                Map.of("Mode", "act"),
                Map.of("ConfigurationBucket", "settings"),
                Map.of("Configuration", "v: 4"),
                Map.of("ManyClusters", "true"),
                Map.of("InterruptionEvents", "false"),
                Map.of("LogRetentionDays", "7"))) {
            Stack changed = stack(change);
            assertThat(changed.only("AWS::Lambda::Version").equals(plain.only("AWS::Lambda::Version")))
                    .as(change.toString())
                    .isEqualTo(changed.resource("Function").equals(plain.resource("Function")));
        }
    }

    @Test
    void snapStartCanBeTurnedOff() {
        assertThat(stack(Map.of("SnapStart", "false"))
                        .resource("Function")
                        .at("/SnapStart/ApplyOn")
                        .asText())
                .isEqualTo("None");
    }

    @Test
    void everyRoleIsInTheTemplateAndHasTheBoundary() throws IOException {
        String boundary = "arn:aws:iam::123456789012:policy/boundary";
        String written = Files.readString(Programs.projectRoot().resolve(Stack.MAIN));

        assertThat(stack(Map.of("PermissionsBoundaryArn", boundary, "NodePools", "true"))
                        .all("AWS::IAM::Role"))
                .hasSize((int) written.lines()
                        .filter(line -> line.endsWith("Type: AWS::IAM::Role"))
                        .count())
                .allMatch(role -> role.path("PermissionsBoundary").asText().equals(boundary));
    }

    @Test
    void withRolesOfItsOwnersTheStackMakesNothingInIam() {
        Stack stack = stack(Map.of(
                "Mode",
                "act",
                "NodePools",
                "true",
                "FunctionRoleArn",
                OWN_ROLE,
                "SchedulerRoleArn",
                OWN_ROLE + "-scheduler",
                "NodeInstanceProfileName",
                "nodes",
                "NodeRoleArns",
                OWN_ROLE + "-nodes"));

        assertThat(Stream.of("Role", "ManagedPolicy", "InstanceProfile")
                        .flatMap(type -> stack.all("AWS::IAM::" + type).stream()))
                .isEmpty();
        assertThat(stack.all("AWS::Lambda::Function"))
                .extracting(function -> function.get("Role").asText())
                .containsOnly(OWN_ROLE);
        assertThat(stack.only("AWS::EKS::AccessEntry").get("PrincipalArn").asText())
                .isEqualTo(OWN_ROLE);
        assertThat(stack.only("AWS::Scheduler::Schedule").at("/Target/RoleArn").asText())
                .isEqualTo(OWN_ROLE + "-scheduler");
        assertThat(stack.resource("ClusterParameter").get("Value").asText()).contains("\"instanceProfile\": \"nodes\"");
    }

    @Test
    void aCustomerKeyEncryptsAllThatHoldsDataAndTheDataOutlivesTheStack() {
        Stack stack = stack(Map.of("KmsKeyArn", KEY));

        assertThat(List.of("Table", "Logs", "Ticks", "Interruptions", "Function", "DeploymentHook"))
                .allMatch(id -> stack.resource(id).toString().contains(KEY));
        assertThat(List.of("Table", "Logs"))
                .allMatch(id -> stack.template()
                        .at("/Resources/" + id + "/DeletionPolicy")
                        .asText()
                        .startsWith("Retain"));
    }

    @Test
    void theSecurityPageGivesAReasonForEveryPermissionAndNamesNoOther() throws IOException {
        Map<String, String> everything = new HashMap<>(IN_VPC);
        everything.putAll(Map.of(
                "Mode",
                "act",
                "NodePools",
                "true",
                "ManyClusters",
                "true",
                "KmsKeyArn",
                KEY,
                "ConfigurationBucket",
                "settings"));
        Set<String> granted = new IamPolicy(stack(everything)).actions();
        granted.addAll(List.of("lambda:InvokeFunction", "ec2:AssignIpv6Addresses"));

        assertThat(Pattern.compile("`([a-z0-9]+:[A-Z]\\w+)`")
                        .matcher(Files.readString(Programs.projectRoot().resolve("docs/security.md")))
                        .results()
                        .map(match -> match.group(1))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(granted);
    }

    @Test
    void onlyTheStacksOwnObjectsInTheConfigurationBucketMayBeRead() {
        IamPolicy policy = new IamPolicy(stack(Map.of("ConfigurationBucket", "settings")));

        assertThat(List.of(
                        "settings/outrigger/outrigger/prod.yaml",
                        "settings/outrigger/outrigger-2/prod.yaml",
                        "settings/terraform.tfstate",
                        "other/outrigger/outrigger/prod.yaml"))
                .filteredOn(object -> policy.allows(new IamPolicy.Request("s3:GetObject", "arn:aws:s3:::" + object)))
                .containsExactly("settings/outrigger/outrigger/prod.yaml");
        assertThat(new IamPolicy(stack(Map.of())).actions()).doesNotContain("s3:GetObject");
    }

    @Test
    void subnetsAddASecurityGroupAnIngressRuleAndPermissionsThatTheCodeCannotUse() {
        Stack stack = stack(IN_VPC);
        JsonNode ingress = stack.only("AWS::EC2::SecurityGroupIngress");
        IamPolicy policy = new IamPolicy(stack);

        assertThat(ingress.get("GroupId").asText()).isEqualTo("sg-1");
        assertThat(ingress.get("SourceSecurityGroupId"))
                .isEqualTo(stack.resource("Function").at("/VpcConfig/SecurityGroupIds/0"));
        assertThat(policy.allows(new IamPolicy.Request("ec2:CreateNetworkInterface", "any")))
                .isTrue();
        assertThat(policy.allows(
                        new IamPolicy.Request("ec2:CreateNetworkInterface", "any", Set.of("lambda:SourceFunctionArn"))))
                .isFalse();
        assertThat(stack(Map.of()).all("AWS::EC2::SecurityGroup")).isEmpty();
    }

    @Test
    void theAccessEntryIsOptional() {
        assertThat(stack(Map.of("CreateAccessEntry", "false")).all("AWS::EKS::AccessEntry"))
                .isEmpty();
        assertThat(stack(Map.of("KubeconfigSecretArn", Stack.arn("secretsmanager", "secret:prod-AbCdEf")))
                        .all("AWS::EKS::AccessEntry"))
                .isEmpty();
    }

    @Test
    void alarmsNotifyTheTopicAndSilenceCountsAsFailure() {
        String topic = Stack.arn("sns", "on-call");
        List<JsonNode> alarms =
                stack(Map.of("AlarmTopicArn", topic, "MaxFailingMinutes", "7")).all("AWS::CloudWatch::Alarm");

        assertThat(alarms)
                .hasSize(5)
                .allMatch(alarm -> alarm.at("/AlarmActions/0").asText().equals(topic));
        assertThat(alarms)
                .filteredOn(alarm -> alarm.get("TreatMissingData").asText().equals("breaching"))
                .extracting(alarm -> Duration.ofSeconds(alarm.get("Period").asLong()
                        * alarm.get("EvaluationPeriods").asLong()))
                .containsExactly(Duration.ofMinutes(7));
    }

    @Test
    void theDashboardQuotesItsNamespaceInEverySearch() {
        Stack stack = new Stack(Stack.MAIN, "outrigger-prod", Map.of("ClusterName", "prod"));

        JsonNode body = Stack.parse(
                stack.only("AWS::CloudWatch::Dashboard").get("DashboardBody").asText());

        assertThat(body.findValuesAsText("expression"))
                .isNotEmpty()
                .allMatch(search -> search.startsWith("SEARCH('{\"Outrigger/outrigger-prod\",Cluster} MetricName=\""));
    }

    @Test
    void aConfigurationIsCheckedBeforeItIsStoredAndMarksAreUndoneBeforeThePermissionGoes() {
        Stack main = stack(IN_VPC);
        Stack further =
                new Stack(Stack.FURTHER_CLUSTER, "prod", Map.of("OutriggerStack", "outrigger", "ClusterName", "prod"));

        for (Stack stack : List.of(main, further)) {
            assertThat(List.of("ConfigurationParameter", "ClusterParameter", "MarksUndone"))
                    .map(stack::dependencyOf)
                    .containsExactly("ValidConfiguration", "ConfigurationParameter", "ClusterParameter");
        }
        assertThat(main.dependencyOf("AccessEntry")).isEqualTo("MarksUndone");
        assertThat(main.resource("DeploymentHook").has("VpcConfig")).isFalse();
        assertThat(further.resource("ValidConfiguration").get("ServiceToken").asText())
                .isEqualTo("import of " + main.export("DeploymentHook"));
    }

    @Test
    void aFurtherClusterHasTheAlarmsOfTheFirst() {
        Stack further =
                new Stack(Stack.FURTHER_CLUSTER, "prod", Map.of("OutriggerStack", "outrigger", "ClusterName", "prod"));

        assertThat(further.all("AWS::CloudWatch::Alarm"))
                .isEqualTo(stack(Map.of()).all("AWS::CloudWatch::Alarm"));
    }

    @Test
    void theSecurityPageNamesEveryResourceOfTheKubernetesRoles() throws IOException {
        String page = Files.readString(Programs.projectRoot().resolve("docs/security.md"));

        assertThat(Pattern.compile("resources: \\[(.*)]")
                        .matcher(Files.readString(Programs.projectRoot().resolve("infra/rbac.yaml")))
                        .results()
                        .flatMap(match -> Stream.of(match.group(1).split(", ", -1))))
                .isNotEmpty()
                .allMatch(resource -> page.contains("`" + resource + "`"));
    }
}
