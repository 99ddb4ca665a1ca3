package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Creates both kinds of stack in moto, as far as it goes. */
class CreateOnMotoTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    /** The provider speaks CBOR to CloudWatch, which moto does not, so these are the ends of every other chain of resources. */
    private static final List<String> TARGETS = Stream.of(
                    "aws_lambda_event_source_mapping.ticks",
                    "aws_lambda_event_source_mapping.interruptions",
                    "aws_lambda_function_event_invoke_config.live",
                    "aws_scheduler_schedule.minute",
                    "aws_iam_role_policy.scheduler",
                    "aws_cloudwatch_event_target.interruption",
                    "aws_ssm_parameter.configuration",
                    "aws_lambda_invocation.marks_undone")
            .map(resource -> "-target=module.outrigger." + resource)
            .toList();

    private final Stack stack = new Stack(Stack.MAIN, "sam", Map.of("ClusterName", "prod"));

    @TempDir
    Path folder;

    @Test
    void terraformStoresALargeConfigurationAndNoWrongOne() throws IOException {
        Map<String, String> environment = new HashMap<>(AWS.environment());
        environment.putAll(Map.of(
                "AWS_ENDPOINT_URL",
                AWS.directEndpoint().toString(),
                "AWS_ENDPOINT_URL_LAMBDA",
                AWS.endpoint().toString()));
        Terraform terraform = Terraform.of("applied", folder, environment);
        Files.writeString(terraform.root().resolve("package.zip"), "moto runs no function");
        AWS.account().putObject("s3://packages/empty", "");

        try (EmulatedLambda hook =
                new EmulatedLambda(LambdaPackage.command(stack, "DeploymentHook", AWS.environment()))) {
            // The packaged hook answers in moto's place.
            AWS.proxy().always("/2015-03-31/functions/outrigger-deployment-hook/invocations", (call, forward) -> {
                JsonNode reply = hook.send(call.body());
                return new AwsReply(
                        reply.has("errorType") ? 400 : 200,
                        "application/json",
                        reply.has("errorType")
                                ? Stack.JSON
                                        .createObjectNode()
                                        .set("message", reply.get("errorMessage"))
                                        .toString()
                                : reply.toString());
            });
            apply(terraform, 0, "scanInterval: 20s\n" + "# a long comment\n".repeat(300));
            String stored = parameter("/outrigger/outrigger/configuration/prod");
            assertThat(stored).startsWith("s3://packages/outrigger/outrigger/prod-");
            assertThat(Stack.parse(parameter("/outrigger/outrigger/clusters/prod"))
                            .path("mode")
                            .asText())
                    .isEqualTo("observe");

            assertThat(apply(terraform, 1, "scanIntervall: 5s")).contains("scanIntervall");
            assertThat(parameter("/outrigger/outrigger/configuration/prod")).isEqualTo(stored);
            assertThat(terraform.endsWith(0, "state", "list")).contains("aws_s3_object.configuration[0]");
        }
    }

    @Test
    void cloudFormationCreatesTheTransformedTemplate() {
        // Moto keeps AWS::NoValue in lists, runs no custom resource, and has no alias or alarm for a trigger or the
        // dashboard to refer to.
        ObjectNode template = (ObjectNode) stack.withBranchesTaken(stack.template());
        ObjectNode resources = template.withObject("/Resources");
        resources.removeIf(
                resource -> resource.get("Type").asText().matches("Custom::.*|.*::(EventSourceMapping|Dashboard)"));
        resources.forEach(resource -> ((ObjectNode) resource).remove("DependsOn"));
        resources
                .valueStream()
                .filter(resource -> resource.get("Type").asText().equals("AWS::Lambda::Version"))
                .forEach(version -> version.withObject("/Properties").remove("Description"));
        AWS.account().putObject("s3://artifacts/function-aws/target/outrigger-lambda.zip", "moto runs no function");

        AWS.account()
                .query(
                        "cloudformation",
                        "CreateStack",
                        Map.of(
                                "StackName",
                                "sam",
                                "TemplateBody",
                                template.toString(),
                                "Capabilities.member.1",
                                "CAPABILITY_IAM",
                                "Parameters.member.1.ParameterKey",
                                "ClusterName",
                                "Parameters.member.1.ParameterValue",
                                "prod"));

        assertThat(AWS.account().query("cloudformation", "DescribeStacks", Map.of("StackName", "sam")))
                .contains("CREATE_COMPLETE", "sam:live");
        assertThat(AWS.account().query("cloudformation", "DescribeStackResources", Map.of("StackName", "sam")))
                .contains(
                        "AWS::Lambda::Function",
                        "AWS::DynamoDB::Table",
                        "AWS::SQS::Queue",
                        "AWS::IAM::Role",
                        "AWS::Events::Rule",
                        "AWS::Logs::LogGroup");
        assertThat(parameter("/outrigger/sam/clusters/prod"))
                .isEqualTo("{\"mode\": \"observe\", \"kubeconfigSecret\": \"\"}");
    }

    private static String apply(Terraform terraform, int code, String configuration) {
        return terraform.endsWith(
                code,
                Lists.join(
                                List.of(
                                        "apply",
                                        "-no-color",
                                        "-auto-approve",
                                        "-refresh=false",
                                        "-var=configuration=" + configuration),
                                TARGETS)
                        .toArray(String[]::new));
    }

    private static String parameter(String name) {
        return Stack.parse(AWS.account().json("ssm", "AmazonSSM.GetParameter", "{\"Name\": \"" + name + "\"}"))
                .at("/Parameter/Value")
                .asText();
    }
}
