package dev.outrigger.acceptance.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code ./outrigger} in a separate checkout, where a stub of Maven supplies this build's jars. */
class LauncherTest {
    private static final String MAVEN = """
            #!/bin/sh
            set -e
            echo built >>"$FOLDER/builds"
            echo "Maven's output"
            cat >/dev/null
            [ ! -e engine/src/main/Broken.java ]
            mkdir -p cli/target/lib
            cp -R "$PROJECT/cli/target/bin" "$PROJECT/cli/target/examples" cli/target
            cp "$PROJECT"/cli/target/lib/*.jar cli/target/lib
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void makeCheckout() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("tools")).resolve("mvn"), MAVEN);
        run("""
                chmod +x tools/mvn
                mkdir -p 'my checkout'/engine/src/{main,test}
                cp -R "$PROJECT/outrigger" "$PROJECT/examples" 'my checkout'
                touch 'my checkout/engine/src/main/Old.java'
                ln -s '../my checkout/outrigger' tools/outrigger
                """).output();
    }

    @Test
    void buildsOnceForRunsThatStartTogetherAndAgainOnlyWhenSourcesChange() throws IOException {
        Shell together = run("""
                outrigger --version >version &
                outrigger plan --snapshot - --output json <'my checkout/examples/cluster.yaml' && wait $!
                """);

        assertThat(together.output()).startsWith("{").contains("node-1");
        assertThat(together.err()).contains("Maven's output");
        assertThat(folder.resolve("version")).content().matches("outrigger \\d+\\.\\d+\\.\\d+\\S*\n");
        assertThat(builds()).isEqualTo(1);

        assertThat(run("touch 'my checkout/engine/src/test/New.java'; outrigger --version")
                        .err())
                .isEmpty();
        assertThat(builds()).isEqualTo(1);

        run("rm 'my checkout/engine/src/main/Old.java'; outrigger --version").output();
        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void aFailedBuildRunsNothing() throws IOException {
        Shell broken = run("touch 'my checkout/engine/src/main/Broken.java'; outrigger --version");

        assertThat(broken.code()).isEqualTo(1);
        assertThat(broken.out()).isEmpty();
        assertThat(broken.err()).contains("the build failed");
    }

    private int builds() throws IOException {
        return Files.readAllLines(folder.resolve("builds")).size();
    }

    private Shell run(String command) throws IOException {
        return Shell.run(
                folder,
                Map.of(
                        "PATH", folder.resolve("tools") + ":" + System.getenv("PATH"),
                        "FOLDER", folder.toString(),
                        "PROJECT", Programs.projectRoot().toString()),
                command);
    }
}
