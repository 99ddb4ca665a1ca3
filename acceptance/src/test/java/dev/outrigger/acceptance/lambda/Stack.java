package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsEmulator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One of the project's templates as CloudFormation would process it: transformed, with conditions and references
 * resolved.
 */
final class Stack {
    static final String MAIN = "template.yaml";
    static final String FURTHER_CLUSTER = "infra/aws/further-cluster.yaml";
    static final String CLUSTER_ROLE = "infra/aws/cluster-role.yaml";
    static final String ACCOUNT = "123456789012";
    static final ObjectMapper JSON = new ObjectMapper();

    private static final Map<String, JsonNode> TRANSFORMED = new HashMap<>();
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]+)}");

    private final String name;
    private final JsonNode template;
    private final Map<String, String> parameters;

    Stack(String template, String name, Map<String, String> parameters) {
        this.name = name;
        this.template = TRANSFORMED.computeIfAbsent(template, Stack::transform);
        this.parameters = parameters;
        parameters.forEach((key, value) -> {
            JsonNode declared = this.template.get("Parameters").required(key);
            assertThat(value).as(key).matches(declared.path("AllowedPattern").asText("(?s).*"));
        });
    }

    static String arn(String service, String resource) {
        return String.join(":", "arn:aws", service, AwsEmulator.REGION, ACCOUNT, resource);
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException malformed) {
            throw new AssertionError("Not JSON: " + json, malformed);
        }
    }

    /** The properties of each resource of this type whose condition holds. */
    List<JsonNode> all(String type) {
        return template.get("Resources")
                .valueStream()
                .filter(resource -> resource.get("Type").asText().equals(type))
                .filter(resource -> !resource.has("Condition") || holds(resource.get("Condition")))
                .map(resource -> resolve(resource.get("Properties")))
                .toList();
    }

    /** The template as the SAM transform leaves it. */
    JsonNode template() {
        return template.deepCopy();
    }

    /** The same with each {@code Fn::If} replaced by its branch, and all other functions left in it. */
    JsonNode withBranchesTaken(JsonNode node) {
        if (node.has("Fn::If")) {
            return withBranchesTaken(node.get("Fn::If").get(holds(node.at("/Fn::If/0")) ? 1 : 2));
        }
        if (node.isArray()) {
            return JSON.createArrayNode()
                    .addAll(node.valueStream()
                            .map(this::withBranchesTaken)
                            .filter(item -> !item.isMissingNode())
                            .toList());
        }
        ObjectNode taken = JSON.createObjectNode();
        node.forEachEntry((key, value) -> taken.set(key, withBranchesTaken(value)));
        return node.path("Ref").asText().equals("AWS::NoValue")
                ? MissingNode.getInstance()
                : node.isObject() ? taken.removeIf(JsonNode::isMissingNode) : node;
    }

    JsonNode only(String type) {
        List<JsonNode> all = all(type);
        assertThat(all).as(type).hasSize(1);
        return all.get(0);
    }

    /** The properties of the resource with this logical ID. */
    JsonNode resource(String id) {
        return resolve(template.get("Resources").required(id).get("Properties"));
    }

    String dependencyOf(String id) {
        return template.get("Resources").required(id).path("DependsOn").asText();
    }

    String export(String output) {
        return resolve(template.get("Outputs").get(output).at("/Export/Name")).asText();
    }

    String output(String key) {
        return resolve(template.get("Outputs").get(key).get("Value")).asText();
    }

    /** The physical name that CloudFormation would generate for a resource. */
    String physicalName(String id) {
        return name + "-" + id;
    }

    private boolean holds(JsonNode condition) {
        return resolve(template.get("Conditions").required(condition.asText())).asBoolean();
    }

    private JsonNode resolve(JsonNode node) {
        if (node.isArray()) {
            return JSON.createArrayNode()
                    .addAll(node.valueStream()
                            .map(this::resolve)
                            .filter(item -> !item.isMissingNode())
                            .toList());
        }
        if (!node.isObject()) {
            return node;
        }
        String first = node.isEmpty() ? "" : node.fieldNames().next();
        if (node.size() == 1 && first.matches("Ref|Condition|Fn::.*")) {
            return evaluate(first, node.get(first));
        }
        ObjectNode resolved = JSON.createObjectNode();
        node.forEachEntry((key, value) -> resolved.set(key, resolve(value)));
        resolved.removeIf(JsonNode::isMissingNode);
        return resolved;
    }

    private JsonNode evaluate(String function, JsonNode argument) {
        return switch (function) {
            case "Ref" -> reference(argument.asText());
            case "Condition" -> BooleanNode.valueOf(holds(argument));
            case "Fn::If" -> resolve(argument.get(holds(argument.get(0)) ? 1 : 2));
            case "Fn::Equals" -> BooleanNode.valueOf(resolve(argument.get(0)).equals(resolve(argument.get(1))));
            case "Fn::Not" -> BooleanNode.valueOf(!resolve(argument.get(0)).asBoolean());
            case "Fn::And" ->
                BooleanNode.valueOf(resolve(argument).valueStream().allMatch(JsonNode::asBoolean));
            case "Fn::GetAtt" -> TextNode.valueOf(arnOf(argument.get(0).asText()));
            case "Fn::ImportValue" ->
                TextNode.valueOf("import of " + resolve(argument).asText());
            case "Fn::Join" ->
                TextNode.valueOf(resolve(argument.get(1))
                        .valueStream()
                        .map(JsonNode::asText)
                        .collect(Collectors.joining(argument.get(0).asText())));
            case "Fn::Sub" -> substitute(argument.isArray() ? argument.get(0) : argument, resolve(argument.path(1)));
            default -> throw new AssertionError("This test cannot evaluate " + function);
        };
    }

    private JsonNode substitute(JsonNode text, JsonNode locals) {
        return TextNode.valueOf(VARIABLE.matcher(text.asText()).replaceAll(match -> {
            String variable = match.group(1);
            return Matcher.quoteReplacement(
                    variable.endsWith(".Arn")
                            ? arnOf(variable.replace(".Arn", ""))
                            : (locals.has(variable) ? locals.get(variable) : reference(variable)).asText());
        }));
    }

    private JsonNode reference(String id) {
        JsonNode declared = template.get("Parameters").get(id);
        if (declared != null) {
            String value = parameters.containsKey(id)
                    ? parameters.get(id)
                    : declared.required("Default").asText();
            return declared.get("Type").asText().equals("CommaDelimitedList")
                    ? JSON.valueToTree(value.split(",", -1))
                    : TextNode.valueOf(value);
        }
        if (id.equals("AWS::NoValue")) {
            return MissingNode.getInstance();
        }
        return TextNode.valueOf(
                switch (id) {
                    case "AWS::StackName", "Function" -> name;
                    case "AWS::Partition" -> "aws";
                    case "AWS::URLSuffix" -> "amazonaws.com";
                    case "AWS::Region" -> AwsEmulator.REGION;
                    case "AWS::AccountId" -> ACCOUNT;
                    case "FunctionDigest" ->
                        "digest of " + resource(id).get("Text").asText();
                    case "Ticks", "Interruptions" -> "http://" + Loopback.HOST + "/" + ACCOUNT + "/" + physicalName(id);
                    default -> physicalName(id);
                });
    }

    private String arnOf(String id) {
        return switch (id) {
            case "Table" -> arn("dynamodb", "table/" + physicalName(id));
            case "Ticks", "Interruptions" -> arn("sqs", physicalName(id));
            case "NodeRole", "SchedulerRole" -> "arn:aws:iam::" + ACCOUNT + ":role/" + physicalName(id);
            case "Role" ->
                "arn:aws:iam::" + ACCOUNT + ":role"
                        + resolve(template.at("/Resources/Role/Properties/Path"))
                                .asText("/") + physicalName(id);
            default -> arn("other", physicalName(id));
        };
    }

    private static JsonNode transform(String template) {
        Path root = Programs.projectRoot();
        Path result = Path.of("target", "template-" + ProcessHandle.current().pid() + ".json");
        ProcessBuilder command = ChildProcess.command(
                Programs.installed("aws", "python"),
                List.of(
                        root.resolve("acceptance/src/test/python/transform_template.py")
                                .toString(),
                        root.resolve(template).toString(),
                        result.toString()));
        command.environment().put("AWS_DEFAULT_REGION", AwsEmulator.REGION);
        try (ChildProcess python = ChildProcess.start(command)) {
            assertThat(python.awaitExit()).as(python::output).isZero();
            return parse(Files.readString(result));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
