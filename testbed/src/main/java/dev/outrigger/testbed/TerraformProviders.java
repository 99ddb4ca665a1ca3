package dev.outrigger.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Points Terraform and OpenTofu at an installed provider, so that they ask no registry. */
public final class TerraformProviders {
    private TerraformProviders() {}

    /** {@code provider} is a source address, such as {@code hashicorp/aws}. The settings are written to {@code folder}. */
    public static Map<String, String> environment(String provider, Path folder) throws IOException {
        Path plugins = Objects.requireNonNull(
                        Programs.installed("terraform", "terraform").getParent())
                .resolveSibling("plugins");
        String program = "terraform-provider-" + provider.substring(provider.indexOf('/') + 1);
        try (Stream<Path> files = Files.walk(plugins)) {
            Path found = files.filter(file -> file.getFileName().toString().startsWith(program))
                    .findFirst()
                    .orElseThrow();
            Path settings = Files.writeString(
                    folder.resolve("cli.tfrc"),
                    "provider_installation {\n  dev_overrides {\n    \"%s\" = \"%s\"\n  }\n}\n"
                            .formatted(provider, found.getParent()));
            return Map.of("TF_CLI_CONFIG_FILE", settings.toString(), "CHECKPOINT_DISABLE", "1");
        }
    }
}
