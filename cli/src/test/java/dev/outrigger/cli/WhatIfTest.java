package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One decision, made again: offline, under another configuration, or with no pause. */
class WhatIfTest {
    private static final String NOW = "2026-06-01T12:00:00Z";

    @TempDir
    Path folder;

    private Run plan(Path config, Object... more) {
        return Run.of(Stream.concat(
                        Stream.of("plan", "--snapshot", Example.CLUSTER, "--config", config, "--now", NOW),
                        Stream.of(more))
                .toArray());
    }

    private Path exampleWith(String line) throws IOException {
        return Files.writeString(
                Files.createTempFile(folder, "config", ".yaml"), Files.readString(Example.CONFIG) + "\n" + line + "\n");
    }

    @Test
    void savedInputsGiveTheSameReportWithNoOtherFile() throws IOException {
        Path inputs = folder.resolve("inputs.json");
        JsonNode original = plan(exampleWith("scale-down-unneeded-time: 0s"), "--save-inputs", inputs, "-o", "json")
                .json();

        Run replay = Run.of("plan", "--replay", inputs, "-o", "json");

        assertThat(replay.json()).isEqualTo(original);
        assertThat(replay.err()).contains("is the same as");
        assertThat(Run.of("plan", "--replay", inputs, "--config", Example.CONFIG)
                        .err())
                .contains("differs from");
    }

    @Test
    void savedInputsHoldNoSecretEnvironmentValueOrCommandLine() throws IOException {
        Path inputs = folder.resolve("inputs.json");
        String snapshot = """
                {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}, stringData: {key: hunter2}}
                ---
                apiVersion: v1
                kind: Pod
                metadata: {name: web-1, namespace: shop, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}
                spec:
                  containers: [{name: c, image: hunter2, command: [hunter2], args: [hunter2], env: [{name: KEY, value: hunter2}]}]
                ---
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: cluster-autoscaler, namespace: kube-system}
                spec: {replicas: 1, template: {spec: {containers: [{name: c, command: [./cluster-autoscaler, --token=hunter2]}]}}}
                """;

        Run.fed(
                        Files.readString(Example.CLUSTER) + "\n---\n" + snapshot,
                        "plan",
                        "--snapshot",
                        "-",
                        "--save-inputs",
                        inputs)
                .output();

        assertThat(Files.readString(inputs))
                .contains("web-1", "cluster-autoscaler")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "a snapshot | {\"kind\": \"List\"} | holds no saved inputs",
                "an empty file | `` | holds no saved inputs",
                "a later format | {\"outriggerInputs\": 9} | has format 9",
                "cut short | {\"outriggerInputs\": 1, \"ver | is damaged",
                "a part is missing | {\"outriggerInputs\": 1} | is damaged"
            })
    void aFileThatIsNoSavedInputsIsNamed(String what, String text, String message) throws IOException {
        Run run = Run.of("plan", "--replay", Files.writeString(folder.resolve("wrong.json"), text));

        assertThat(run.code()).as(what).isEqualTo(2);
        assertThat(run.err()).contains("wrong.json", message);
    }

    @Test
    void twoConfigurationsShowOnlyTheirDifferences() throws IOException {
        Path other = exampleWith("scaleDownEnabled: false");

        JsonNode difference =
                plan(Example.CONFIG, "--compare", other, "-o", "json").json();

        assertThat(difference.path("nodes").findValuesAsText("second"))
                .isNotEmpty()
                .allMatch(outcome -> outcome.contains("ScaleDownDisabled"));
        assertThat(difference.path("pendingPods")).isEmpty();
        assertThat(difference.at("/second/hourlyChange").asDouble())
                .isGreaterThan(difference.at("/first/hourlyChange").asDouble());
        assertThat(plan(Example.CONFIG, "--compare", Example.CONFIG).prose())
                .contains("Both configurations decide the same now");
    }

    @Test
    void aPausedPlanBlamesThePauseAndCanPreviewItsEnd() throws IOException {
        Path paused = exampleWith("paused: true");
        Path state = folder.resolve("state");

        assertThat(plan(paused, "--state", state).prose())
                .contains("Plan, while paused: no change", "waiting for the pause to end")
                .doesNotContain("o group can run");
        assertThat(Run.of("status", "--state", state).prose()).contains("all scaling is paused");
        assertThat(plan(paused, "--unpaused", "-o", "json").json())
                .isEqualTo(plan(Example.CONFIG, "-o", "json").json());
    }
}
