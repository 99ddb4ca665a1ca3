package dev.outrigger.function.oci;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.runtime.function.Metric;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.TerraformProviders;
import dev.outrigger.testbed.cluster.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the zip that users upload, offline, against the real provider's schema. */
class StackTest {
    @TempDir
    private static Path folder;

    @BeforeAll
    static void unpackTheZip() throws IOException {
        Path zip = folder.resolve("with space/stack.zip");
        succeeds(ChildProcess.command(Stack.FOLDER.resolve("package"), List.of(zip.toString())));
        try (ZipFile archive = new ZipFile(zip.toFile())) {
            for (ZipEntry entry : Collections.list(archive.entries())) {
                Files.copy(archive.getInputStream(entry), folder.resolve(entry.getName()));
            }
        }
        Files.copy(Stack.FOLDER.resolve("tests/stack.tftest.hcl"), folder.resolve("stack.tftest.hcl"));
    }

    @Test
    void isValidForResourceManagersTerraform() throws IOException {
        JsonNode result = Json.parse(run("terraform", "validate", "-json"));

        assertThat(result.path("valid").asBoolean()).isTrue();
        assertThat(result.path("diagnostics"))
                .allMatch(warning -> warning.path("summary").asText().contains("development overrides"));
        assertThat(folder.resolve("schema.yaml")).exists();
    }

    @Test
    void passesItsOwnTests() throws IOException {
        assertThat(run("tofu", "test", "-no-color")).contains("7 passed, 0 failed");
    }

    @Test
    void isFormatted() throws IOException {
        assertThat(run("tofu", "fmt", "-check", "-diff")).doesNotContain(".tf");
    }

    @Test
    void theFormAsksForEachVariableOnceWithItsTypeDefaultAndChoices() {
        JsonNode form = Json.parse(Stack.read("schema.yaml"));
        String source = Stack.read("variables.tf");
        List<String> names = Stack.find("^variable \"(\\w+)\"", source);

        assertThat(form.path("variables").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(names);
        assertThat(form.path("variableGroups")
                        .valueStream()
                        .flatMap(group -> group.path("variables").valueStream()))
                .map(JsonNode::asText)
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(names).containsAll(Stack.find("\\$\\{(\\w+)}", Stack.read("schema.yaml")));
        for (String name : names) {
            String block = Stack.find("(?s)^variable \"" + name + "\" \\{(.*?)^}", source)
                    .get(0);
            JsonNode field = form.path("variables").path(name);
            String formDefault = field.has("default") ? field.get("default").toString() : "\"\"";
            boolean mustBeAnswered = field.path("required").asBoolean() && !field.has("default");

            assertThat(Stack.find("^  type += (\\w+)", block))
                    .as(name)
                    .containsExactly(field.path("type").asText().equals("integer") ? "number" : "string");
            assertThat(Stack.find("^  default += (.*)", block))
                    .as(name)
                    .isEqualTo(mustBeAnswered ? List.of() : List.of(formDefault));
            assertThat(Stack.find("contains\\((\\[.*]), var", block).stream().map(Json::parse))
                    .as(name)
                    .isEqualTo(Stream.ofNullable(field.get("enum")).toList());
        }
    }

    @Test
    void theFormShowsEachOutput() {
        assertThat(Json.parse(Stack.read("schema.yaml")).path("outputs").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(Stack.find("^output \"(\\w+)\"", Stack.read("outputs.tf")));
    }

    @Test
    void setsTheKeysThatTheFunctionReads() {
        assertThat(Stack.find("^ +(OUTRIGGER_\\w+) +=", Stack.read("function.tf")))
                .containsExactlyInAnyOrderElementsOf(DeployedFunction.STACK_KEYS.keySet());
    }

    @Test
    void alarmsWatchTheSameEmittedMetricsAsOnAws() throws IOException {
        List<String> watched = Stack.find("query += \"(\\w+)", Stack.read("alarms.tf"));

        assertThat(watched)
                .isSubsetOf(Stream.of(Metric.values()).map(Metric::label).toList());
        assertThat(watched)
                .hasSameElementsAs(Stack.find(
                        "^ +MetricName: (\\w+)",
                        Files.readString(Programs.projectRoot().resolve("template.yaml"))));
    }

    private static String run(String program, String... arguments) throws IOException {
        ProcessBuilder command = ChildProcess.command(Programs.installed("terraform", program), List.of(arguments))
                .directory(folder.toFile());
        command.environment().putAll(TerraformProviders.environment("oracle/oci", folder));
        return succeeds(command);
    }

    private static String succeeds(ProcessBuilder command) {
        try (ChildProcess process = ChildProcess.start(command)) {
            assertThat(process.awaitExit()).withFailMessage(process::output).isZero();
            return process.output();
        }
    }
}
