package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.TerraformProviders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Terraform with the real AWS provider, in a copy of one of the test's root modules, against the emulator. */
record Terraform(Path root, Map<String, String> environment) {

    static Terraform of(String rootModule, Path folder, Map<String, String> aws) throws IOException {
        Path root = Files.createDirectories(folder.resolve(rootModule));
        Files.copy(Path.of("src/test/resources/terraform", rootModule, "main.tf"), root.resolve("main.tf"));
        Files.createSymbolicLink(
                folder.resolve("module"), Programs.projectRoot().resolve("infra/aws/terraform"));
        Map<String, String> environment = new HashMap<>(aws);
        environment.putAll(TerraformProviders.environment("hashicorp/aws", folder));
        Terraform terraform = new Terraform(root, environment);
        terraform.succeeds("get");
        return terraform;
    }

    String succeeds(String... arguments) {
        return endsWith(0, arguments);
    }

    String endsWith(int code, String... arguments) {
        ProcessBuilder command = ChildProcess.command(Programs.installed("terraform", "terraform"), List.of(arguments))
                .directory(root.toFile());
        command.environment().putAll(environment);
        try (ChildProcess process = ChildProcess.start(command)) {
            assertThat(process.awaitExit()).withFailMessage(process::output).isEqualTo(code);
            return process.output();
        }
    }
}
