package dev.outrigger.acceptance.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked outside the checkout. */
class ArchiveTest {
    private static final String PLAN = "plan --snapshot 'my tools/examples/cluster.yaml'";

    @TempDir
    static Path folder;

    @BeforeAll
    static void unpack() throws IOException {
        Path archive = Programs.projectRoot().resolve("cli/target/outrigger-cli.tar.gz");
        Shell.run(
                        folder,
                        Map.of("ARCHIVE", archive.toString()),
                        "mkdir 'my tools' && tar -xzf \"$ARCHIVE\" -C 'my tools' --strip-components=1")
                .output();
    }

    @Test
    void runsTheDemoWithTheModulesOfAJre() throws IOException {
        assertThat(run("JAVA_OPTS=--limit-modules=java.se outrigger demo").output())
                .contains("general");
    }

    @Test
    void itsReadmeNamesOnlyFilesThatItHasAndCommandsThatWork() throws IOException {
        Path root = folder.resolve("my tools");
        String readme = Files.readString(root.resolve("README.md"));

        assertThat(Pattern.compile("(?<=]\\()[^)#]+|(?<![\\w/])(\\.|bin|docs|examples|infra)/[\\w./-]*")
                        .matcher(readme)
                        .results())
                .isNotEmpty()
                .allSatisfy(path -> assertThat(root.resolve(path.group())).exists());
        String commands = readme.split("```(sh)?", -1)[1];
        assertThat(run("set -e; cd 'my tools'" + commands).output()).contains("5 nodes", "Node node-3");
    }

    @Test
    void worksAsAKubectlPluginAndUsesNoColourInAPipe() throws IOException {
        Path kubectl = Programs.installed("kubernetes-1.34", "kubectl");

        assertThat(run("'" + kubectl + "' outrigger " + PLAN).output())
                .startsWith("5 nodes")
                .contains("█")
                .doesNotContain("\u001b");
    }

    @Test
    void usesColourOnATerminalUnlessToldNotTo() throws IOException {
        String onTerminal = "TERM=xterm '" + Programs.installed("aws", "python")
                + "' -c 'import pty, sys; pty.spawn(sys.argv[1:])' outrigger " + PLAN;

        assertThat(run("NO_COLOR= " + onTerminal).output()).contains("\u001b[33mblocked");
        assertThat(run("NO_COLOR=1 " + onTerminal).output())
                .contains("blocked")
                .doesNotContainPattern("\u001b\\[\\d+m");
    }

    @Test
    void javaOptsOverrideItsOwnOptionsAndAStaticPlanLoadsNoCloudSdk() throws IOException {
        Shell plan = run("JAVA_OPTS='-XX:+UseG1GC -Xlog:gc,class+load:file=jvm.log' outrigger " + PLAN + " -o json");

        assertThat(plan.output()).startsWith("{");
        assertThat(folder.resolve("jvm.log"))
                .content()
                .contains("Using G1")
                .doesNotContain("software.amazon", "com.oracle.bmc", "com.google");
    }

    @Test
    void mapsItsClassesFromAnArchiveThatItMakesItself() throws IOException {
        // Java 17 archives no class whose path has a space.
        run("cp -R 'my tools' tools; JAVA_OPTS=-Xlog:class+load:file=classes.log tools/bin/outrigger " + PLAN)
                .output();

        assertThat(folder.resolve("classes.log"))
                .content()
                .contains("dev.outrigger.engine.plan.Engine source: shared objects file");
    }

    @Test
    void runsWhereItCannotWriteACache() throws IOException {
        Shell plan = run("touch file; XDG_CACHE_HOME=file outrigger " + PLAN);

        assertThat(plan.output()).startsWith("5 nodes");
        assertThat(plan.err()).doesNotContain("mkdir", "mktemp");
    }

    @Test
    void runningOutOfMemoryIsAShortMessage() throws IOException {
        Shell plan = run("""
                seq -f '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-%.0f"}}' 300000 |
                    JAVA_OPTS=-Xmx16m outrigger plan --snapshot - -o json
                """);

        assertThat(plan.err()).contains("out of memory", "JAVA_OPTS=-Xmx").doesNotContain("\tat ");
        assertThat(plan.code()).isEqualTo(1);
        assertThat(plan.out()).isEmpty();
    }

    @Test
    void completesFlagsInBash() throws IOException {
        Shell completion = run("""
                source <(outrigger completion)
                COMP_LINE='outrigger plan --sn' COMP_WORDS=(outrigger plan --sn) COMP_CWORD=2
                _complete_outrigger
                echo "${COMPREPLY[@]}"
                """);

        assertThat(completion.output()).isEqualTo("--snapshot\n");
    }

    private static Shell run(String command) throws IOException {
        return Shell.run(folder, Map.of("PATH", folder.resolve("my tools/bin") + ":" + System.getenv("PATH")), command);
    }
}
