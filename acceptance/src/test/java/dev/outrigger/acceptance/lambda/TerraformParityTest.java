package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsEmulator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The Terraform module and the SAM template, given the same choices, grant and watch the same. */
class TerraformParityTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String IAM = "arn:aws:iam::" + Stack.ACCOUNT;

    /** CloudFormation makes up names. These are the ones that {@link Stack} gives them, with the module's. */
    private static final Map<String, String> NAMES = Map.of(
            "outrigger-Table",
            "outrigger-state",
            "outrigger-Ticks",
            "outrigger-ticks",
            "outrigger-Interruptions",
            "outrigger-interruptions",
            "outrigger-NodeRole",
            "outrigger-node",
            "outrigger-NodeInstanceProfile",
            "outrigger-node",
            "outrigger-Role",
            "outrigger-function",
            Stack.arn("other", "outrigger-Logs"),
            Stack.arn("logs", "log-group:/outrigger/outrigger:*"),
            Stack.arn("other", "outrigger-WarningRule"),
            Stack.arn("events", "rule/outrigger-warning"),
            Stack.arn("other", "outrigger-StateChangeRule"),
            Stack.arn("events", "rule/outrigger-state-change"),
            Stack.arn("other", "outrigger-MaintenanceRule"),
            Stack.arn("events", "rule/outrigger-maintenance"));

    /**
     * One kind of resource in both, with its properties as pairs of a CloudFormation path and a Terraform one.
     */
    private record Kind(String cloudFormation, String terraform, List<String> properties) {
        Kind(String cloudFormation, String terraform, String... properties) {
            this(cloudFormation, terraform, List.of(properties));
        }
    }

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "CloudWatch::Alarm",
                    "cloudwatch_metric_alarm",
                    "AlarmDescription",
                    "Namespace",
                    "MetricName",
                    "Dimensions/0/Value dimensions/Cluster",
                    "Statistic",
                    "Period",
                    "EvaluationPeriods",
                    "ComparisonOperator",
                    "Threshold",
                    "TreatMissingData",
                    "AlarmActions",
                    "OKActions ok_actions"),
            new Kind("Events::Rule", "cloudwatch_event_rule", "Description", "EventPattern"),
            new Kind(
                    "Scheduler::Schedule",
                    "scheduler_schedule",
                    "ScheduleExpression",
                    "Target/Input target/0/input",
                    "Target/RetryPolicy/MaximumRetryAttempts target/0/retry_policy/0/maximum_retry_attempts",
                    "Target/RetryPolicy/MaximumEventAgeInSeconds target/0/retry_policy/0/maximum_event_age_in_seconds"),
            new Kind(
                    "Lambda::Function",
                    "lambda_function",
                    "Handler",
                    "Runtime",
                    "Architectures",
                    "MemorySize",
                    "Timeout",
                    "Role",
                    "KmsKeyArn",
                    "SnapStart/ApplyOn snap_start/0/apply_on",
                    "VpcConfig/SubnetIds vpc_config/0/subnet_ids"),
            new Kind(
                    "Lambda::EventSourceMapping",
                    "lambda_event_source_mapping",
                    "EventSourceArn",
                    "BatchSize",
                    "FunctionResponseTypes"),
            new Kind(
                    "Lambda::EventInvokeConfig",
                    "lambda_function_event_invoke_config",
                    "Qualifier",
                    "MaximumRetryAttempts",
                    "MaximumEventAgeInSeconds"),
            new Kind(
                    "SQS::Queue",
                    "sqs_queue",
                    "MessageRetentionPeriod message_retention_seconds",
                    "VisibilityTimeout visibility_timeout_seconds",
                    "KmsMasterKeyId"),
            new Kind(
                    "DynamoDB::Table",
                    "dynamodb_table",
                    "BillingMode",
                    "KeySchema/0/AttributeName hash_key",
                    "TimeToLiveSpecification/AttributeName ttl/0/attribute_name",
                    "SSESpecification/KMSMasterKeyId server_side_encryption/0/kms_key_arn"),
            new Kind("Logs::LogGroup", "cloudwatch_log_group", "LogGroupName name", "RetentionInDays", "KmsKeyId"),
            new Kind("SSM::Parameter", "ssm_parameter", "Name", "Type", "Value insecure_value"),
            new Kind("IAM::Role", "iam_role", "PermissionsBoundary", "AssumeRolePolicyDocument assume_role_policy"),
            new Kind("EKS::AccessEntry", "eks_access_entry", "ClusterName", "PrincipalArn", "Type", "KubernetesGroups"),
            new Kind(
                    "EC2::SecurityGroupIngress",
                    "vpc_security_group_ingress_rule",
                    "GroupId security_group_id",
                    "IpProtocol",
                    "FromPort",
                    "ToPort"));

    private static JsonNode plan;

    @BeforeAll
    static void plan(@TempDir Path folder) throws IOException {
        Terraform terraform = Terraform.of("compared", folder, AWS.environment());
        terraform.succeeds("plan", "-no-color", "-out=plan");
        String shown = terraform.succeeds("show", "-json", "plan");
        plan = Stack.parse(shown.substring(shown.indexOf("{\"format_version\"")));
    }

    static Stream<Arguments> choices() {
        Map<String, String> everything = new HashMap<>(Map.of(
                "Mode",
                "act",
                "NodePools",
                "true",
                "NodeRoleArns",
                IAM + ":role/other",
                "ManyClusters",
                "true",
                "VpcId",
                "vpc-1",
                "SubnetIds",
                "subnet-1",
                "ClusterSecurityGroupId",
                "sg-1",
                "PermissionsBoundaryArn",
                IAM + ":policy/boundary"));
        everything.putAll(Map.of(
                "KmsKeyArn",
                Stack.arn("kms", "key/1f2e"),
                "OtlpHeadersSecretArn",
                Stack.arn("secretsmanager", "secret:otlp-AbCdEf"),
                "AlarmTopicArn",
                Stack.arn("sns", "on-call"),
                "MaxFailingMinutes",
                "7",
                "MemorySize",
                "2048",
                "LogRetentionDays",
                "7"));
        return Stream.of(
                arguments("plain", Map.of()),
                arguments("everything", everything),
                arguments(
                        "elsewhere",
                        Map.of(
                                "Mode",
                                "act",
                                "KubeconfigSecretArn",
                                Stack.arn("secretsmanager", "secret:prod-AbCdEf"),
                                "InterruptionEvents",
                                "false",
                                "SnapStart",
                                "false")),
                arguments(
                        "own_roles",
                        Map.of(
                                "Mode",
                                "act",
                                "NodePools",
                                "true",
                                "NodeRoleArns",
                                IAM + ":role/own-nodes",
                                "FunctionRoleArn",
                                IAM + ":role/own",
                                "SchedulerRoleArn",
                                IAM + ":role/own-scheduler",
                                "NodeInstanceProfileName",
                                "own-nodes")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("choices")
    void theyGrantTheSamePermissionsToTheSameRoles(String module, Map<String, String> parameters) {
        Stack stack = stack(parameters);
        List<String> inStack = new ArrayList<>();
        for (JsonNode role : stack.all("AWS::IAM::Role")) {
            String holder = role.at("/AssumeRolePolicyDocument/Statement/0/Principal/Service")
                    .asText()
                    .replace("lambda", "function")
                    .replace("ec2", "node")
                    .replaceFirst("\\..*", "");
            role.path("Policies").forEach(policy -> inStack.addAll(grants(holder, policy.get("PolicyDocument"))));
            role.path("ManagedPolicyArns").forEach(arn -> inStack.add(holder + " " + arn.asText()));
        }
        stack.all("AWS::IAM::ManagedPolicy")
                .forEach(policy -> inStack.addAll(grants("function", policy.get("PolicyDocument"))));
        stack.all("AWS::SQS::QueuePolicy")
                .forEach(policy -> inStack.addAll(grants("queue", policy.get("PolicyDocument"))));

        List<String> inModule = new ArrayList<>();
        planned(module, "iam_role_policy")
                .forEach(policy -> inModule.addAll(grants(holderOf(policy), policy.get("policy"))));
        planned(module, "iam_role_policy_attachment")
                .forEach(attached -> inModule.add(
                        holderOf(attached) + " " + attached.get("policy_arn").asText()));
        planned(module, "sqs_queue_policy").forEach(policy -> inModule.addAll(grants("queue", policy.get("policy"))));

        assertThat(inModule).isNotEmpty().hasSameElementsAs(inStack);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("choices")
    void theyHaveTheSameAlarmsRulesTriggersAndStores(String module, Map<String, String> parameters) {
        Stack stack = stack(parameters);
        for (Kind kind : KINDS) {
            assertThat(planned(module, kind.terraform()).stream()
                            .map(resource -> describe(resource, kind, TerraformParityTest::terraformPath)))
                    .as(kind.cloudFormation())
                    .containsExactlyInAnyOrderElementsOf(stack.all("AWS::" + kind.cloudFormation()).stream()
                            .map(resource -> describe(resource, kind, pair -> pair.split(" ", -1)[0]))
                            .toList());
        }
        assertThat(graphs(planned(module, "cloudwatch_dashboard").get(0).get("dashboard_body")))
                .isEqualTo(graphs(stack.only("AWS::CloudWatch::Dashboard").get("DashboardBody")));
    }

    @Test
    void theModuleAndItsExampleAreFormatted() {
        new Terraform(Programs.projectRoot().resolve("infra/aws/terraform"), Map.of("CHECKPOINT_DISABLE", "1"))
                .succeeds("fmt", "-check", "-diff", "-recursive");
    }

    private static Stack stack(Map<String, String> parameters) {
        Map<String, String> all = new HashMap<>(parameters);
        all.putAll(Map.of("ClusterName", "prod", "ConfigurationBucket", "settings"));
        return new Stack(Stack.MAIN, "outrigger", all);
    }

    private static List<JsonNode> planned(String module, String type) {
        return plan.get("resource_changes")
                .valueStream()
                .filter(change -> change.path("module_address").asText().equals("module." + module)
                        && change.path("type").asText().equals("aws_" + type))
                .map(change -> change.at("/change/after"))
                .toList();
    }

    private static String holderOf(JsonNode policy) {
        return policy.get("role").asText().replace("outrigger-", "");
    }

    /** One line for each action on each resource. */
    private static List<String> grants(String holder, JsonNode document) {
        return parsed(document)
                .get("Statement")
                .valueStream()
                .flatMap(statement -> items(statement.get("Action"))
                        .flatMap(action -> items(statement.get("Resource"))
                                .map(resource -> String.join(
                                        " ",
                                        holder,
                                        statement.get("Effect").asText(),
                                        text(statement.path("Principal")),
                                        action,
                                        resource,
                                        text(statement.path("Condition"))))))
                .toList();
    }

    private static Stream<String> items(JsonNode oneOrMany) {
        return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany)).map(TerraformParityTest::text);
    }

    private static List<String> graphs(JsonNode body) {
        return parsed(body)
                .get("widgets")
                .valueStream()
                .map(widget -> text(widget.path("width"))
                        + text(widget.at("/properties/title"))
                        + text(widget.at("/properties/metrics")))
                .toList();
    }

    private static String describe(JsonNode resource, Kind kind, UnaryOperator<String> pathOf) {
        return kind.properties().stream()
                .map(pair -> pair + "=" + text(resource.at("/" + pathOf.apply(pair))))
                .collect(Collectors.joining("\n"));
    }

    private static String terraformPath(String pair) {
        return pair.contains(" ")
                ? pair.split(" ", -1)[1]
                : pair.replaceAll("(?<=[a-z])(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }

    private static JsonNode parsed(JsonNode value) {
        return value.isTextual() && value.asText().startsWith("{") ? Stack.parse(value.asText()) : value;
    }

    /** The same for both tools' spellings of a value: in any order, as text or as JSON, and absent or empty. */
    private static String text(JsonNode written) {
        JsonNode value = parsed(written);
        if (value.isContainerNode()) {
            Stream<String> parts = value.isArray()
                    ? value.valueStream().map(TerraformParityTest::text)
                    : value.propertyStream().map(entry -> entry.getKey() + ":" + text(entry.getValue()));
            return value.isEmpty() ? "" : parts.sorted().collect(Collectors.joining(",", "(", ")"));
        }
        String text = value.isNull() || value.asText().equals("None") ? "" : value.asText();
        for (Map.Entry<String, String> name : NAMES.entrySet()) {
            text = text.replace(name.getKey(), name.getValue());
        }
        return text;
    }
}
