package dev.outrigger.cli;

import static dev.outrigger.cli.TestSnapshot.system;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.cli.html.PlanPage;
import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.text.PlanText;
import dev.outrigger.cli.text.PodExplanation;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.report.Pods;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** How the reasons of steering, consolidation and the cheapest mix read. */
class CostReasonsTest {
    private static final String STEERED = "new pods are steered away from it";

    @TempDir
    Path folder;

    @Test
    void steeringIsShownButNeitherBlocksANodeNorNeedsAFix() {
        Path state = folder.resolve("state");
        TestSnapshot cluster = new TestSnapshot().nodes("idle").replicas(system("dns"), "idle");
        cluster.run("plan", "--state", state).output();
        // Steering starts once pods come and go.
        cluster.replicas(Workload.named("new").namespace("default").requests("1", "1Gi"), "busy");

        assertThat(cluster.run("plan", "--state", state).prose())
                .contains("blocked (steered): UnmovableKubeSystemPod")
                .doesNotContain("Steered", "and 1 more");
        assertThat(cluster.run("explain", "node/idle", "--state", state).prose())
                .containsSubsequence("Why UnmovableKubeSystemPod", "Fix:", "Meanwhile Steered " + STEERED);
        assertThat(cluster.run("plan", "--state", state, "-o", "html").output())
                .contains("<li>" + STEERED, "data-cause=\"UnmovableKubeSystemPod\"")
                .doesNotContain("data-cause=\"Steered\"", "<h3>Steered");
    }

    @Test
    void fixLeavesSteeringOutOfWhatRemains() {
        Path state = folder.resolve("state");
        TestSnapshot cluster = new TestSnapshot().nodes("idle").add(bare("one").on("idle"));
        cluster.run("plan", "--state", state).output();
        cluster.add(bare("two").on("busy"));

        assertThat(cluster.run("plan", "--state", state, "-o", "json").output()).contains("Steered");
        assertThat(cluster.run("fix", "--state", state).prose())
                .contains("NotReplicated")
                .doesNotContain("Steered");
    }

    @Test
    void aReplacementThatIsNotYetWorthItsEvictionsIsAWait() throws IOException {
        Path config = Files.writeString(folder.resolve("config.yaml"), """
                consolidation: true
                nodeGroups:
                - {name: general, min: 0, max: 5, nodeSelector: {pool: general}, hourlyPrice: 1.5}
                - {name: lean, min: 0, max: 5, nodeSelector: {pool: lean}, hourlyPrice: 1,
                   template: {allocatable: {cpu: "24", memory: 16Gi}}}
                """);

        assertThat(new TestSnapshot().run("plan", "--config", config).prose())
                .containsSubsequence("found 1 replacement", "It waits:", "evicting 1 pod is worth");
        assertThat(new TestSnapshot()
                        .run("plan", "--config", config, "-o", "html")
                        .output())
                .contains("<h3>NotWorthEvictionsYet");
        assertThat(new TestSnapshot()
                        .run("explain", "node/busy", "--config", config)
                        .prose())
                .containsSubsequence(
                        "What its replacement waits for", "NotWorthEvictionsYet", "consolidationEvictionCost");
    }

    @Test
    void anEstimatedPriceIsNamedWithItsFix() throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yaml"),
                Files.readString(Example.CONFIG)
                        .replace("hourlyPrice: 0.68", "")
                        .replace("30Gi", "60Gi"));

        Run plan = Run.of("plan", "--snapshot", Example.CLUSTER, "--config", config, "--now", TestSnapshot.NOW);

        assertThat(plan.prose())
                .containsSubsequence("PriceEstimated", "such as batch", "Fix: List the groups under prices.");
    }

    @Test
    void aDeferredPodIsLeftToTheNextScanAndNotRefused() {
        StringWriter out = new StringWriter();
        Console console = new Console(
                InputStream.nullInputStream(),
                new PrintWriter(out),
                new PrintWriter(new StringWriter()),
                false,
                Screen.USUAL_WIDTH,
                false);
        Planner.Planned planned = CommandLine.populateCommand(
                        new Planner(), "--snapshot=" + Example.CLUSTER, "--config=" + Example.CONFIG)
                .plan(console);
        ScanResult.Completed scan = planned.scan();
        Report report = withOneDeferredPod(scan.report());

        PlanText.print(
                console.screen(),
                new ScanResult.Completed(scan.mode(), scan.inputs(), scan.plan(), scan.state(), report),
                planned.settings(),
                false);
        PodExplanation.print(
                console.screen(), report, report.pendingPods().all().get(0).pod());
        PlanPage.write(console.out(), report);

        assertThat(out.toString().replaceAll("\\s+", " "))
                .containsSubsequence(
                        "1 pending pod is left to the next scan",
                        "1 pod left to the next scan",
                        "pending; left to the next scan",
                        "PlanningDeferred",
                        "<html",
                        "1 pending pod is left to the next scan")
                .doesNotContain("o group can run", "cannot run in any group");
    }

    /** A burst that uses up a scan's budget would take seconds to plan. */
    private static Report withOneDeferredPod(Report report) {
        PodDecision deferred = new PodDecision(
                report.pendingPods().all().get(0).pod(),
                PodDecision.Verdict.NO_GROUP,
                null,
                null,
                List.of(ReasonCode.PLANNING_DEFERRED.because("this scan has used its budget for planning")));
        return new Report(
                report.now(),
                report.cluster(),
                report.groups(),
                report.nodes(),
                new Pods(List.of(deferred)),
                report.changes(),
                report.costs(),
                report.actions(),
                report.notices(),
                report.outage(),
                List.of());
    }

    private static Workload bare(String name) {
        return Workload.named(name)
                .namespace("default")
                .requests("100m", "128Mi")
                .running();
    }
}
