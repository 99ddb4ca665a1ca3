package dev.outrigger.acceptance.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.outrigger.runtime.metrics.Instrument;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's examples, run from the unpacked release against a real API server and moto. */
class ManualTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final Pattern RUNS_OUTRIGGER = Pattern.compile("(^|^\\./|\\| |^kubectl |<\\()outrigger ");

    /** These need OCI or OpenShift, which OciCommandLineTest and the tests of import cover. */
    private static final Pattern OTHER_PLATFORM = Pattern.compile("oci\\.yaml|oci-nosql://|^oc ");

    @TempDir
    static Path folder;

    private static final Map<String, String> ENVIRONMENT = new HashMap<>();

    @BeforeAll
    static void installWhatTheExamplesAssume() throws IOException {
        ControlPlane plane = ControlPlane.of(KubernetesVersion.NEWEST).shared();
        plane.admin().create(Workload.named("web").requests("1", "1Gi").unschedulable());
        AWS.account().createGroup("general", "m5.large", 0, 20, 0, Map.of("k8s.io/cluster-autoscaler/prod", "owned"));
        AWS.account().createStateTable("TABLE");
        ENVIRONMENT.putAll(AWS.environment());
        ENVIRONMENT.put("HOME", folder.toString());
        ENVIRONMENT.put("PROJECT", Programs.projectRoot().toString());
        ENVIRONMENT.put("KUBECONFIG", plane.adminKubeconfig().toString());
        ENVIRONMENT.put(
                "PATH",
                folder.resolve("bin") + ":"
                        + Programs.installed("kubernetes-1.34", "kubectl").getParent() + ":" + System.getenv("PATH"));
        run("""
                tar -xzf "$PROJECT/cli/target/outrigger-cli.tar.gz" --strip-components=1
                cp "$PROJECT"/acceptance/src/test/resources/manual/* .
                ln -s bin/outrigger outrigger
                cp "$KUBECONFIG" cluster.kubeconfig
                kubectl apply -f cluster-autoscaler.yaml
                """);
        for (int minutesAgo : new int[] {8, 4, 1}) {
            run("outrigger scan --config outrigger.yaml --state dynamodb://TABLE/prod --now "
                    + Instant.now().minus(Duration.ofMinutes(minutesAgo)));
        }
        plane.admin()
                .create(TestNode.named("general-1")
                        .providerId(AWS.account().providerIds("general").get(0))
                        .size("1930m", "6Gi"));
    }

    static Stream<String> commands() throws IOException {
        return ManualPage.all().stream()
                .flatMap(ManualPage::commands)
                .filter(RUNS_OUTRIGGER.asPredicate())
                .filter(OTHER_PLATFORM.asPredicate().negate())
                .distinct();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void aCommandSucceeds(String command) throws IOException {
        // Each import overwrites config.yaml, and the loop runs until it is stopped.
        Shell result = Shell.run(
                folder,
                ENVIRONMENT,
                "set -eo pipefail; cp outrigger.yaml config.yaml\n"
                        + (command.startsWith("outrigger run") ? command + """
                                 --listen 127.0.0.1:0 >loop.log &
                                until grep -qs 'scan completed' loop.log; do kill -0 $!; sleep 0.2; done
                                kill $!; wait $!
                                """ : command));

        assertThat(result.code()).as(result.err() + result.out()).isZero();
    }

    static Stream<Arguments> configurations() throws IOException {
        return ManualPage.all().stream()
                .flatMap(page -> page.blocks("yaml")
                        .filter(block -> !block.startsWith("spec:"))
                        .map(block -> arguments(page.name(), block)));
    }

    @ParameterizedTest(name = "{0}, {index}")
    @MethodSource("configurations")
    void aConfigurationLoads(String page, String configuration) throws IOException {
        Files.writeString(folder.resolve("example.yaml"), configuration);

        Shell result = Shell.run(
                folder,
                ENVIRONMENT,
                "outrigger validate --config example.yaml --stack " + (page.equals("oci.md") ? "oci" : "aws"));

        assertThat(result.code()).as(result.err()).isZero();
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        assertThat(ManualPage.all().stream()
                        .flatMap(page ->
                                page.links().filter(link -> !leads(page, link)).map(link -> page.name() + ": " + link)))
                .isEmpty();
    }

    @Test
    void everyMetricIsDescribed() {
        assertThat(folder.resolve("docs/monitoring.md"))
                .content()
                .contains(Stream.of(Instrument.values()).map(Instrument::label).toList());
    }

    private static boolean leads(ManualPage page, String link) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
        return Files.exists(target)
                && (parts.length == 1 || ManualPage.read(target).anchors().anyMatch(parts[1]::equals));
    }

    private static void run(String commands) throws IOException {
        Shell.run(folder, ENVIRONMENT, "set -e\n" + commands).output();
    }
}
