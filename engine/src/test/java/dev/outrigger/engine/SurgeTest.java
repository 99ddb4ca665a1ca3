package dev.outrigger.engine;

import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.fixture.Situation.pdb;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.state.SurgeMark;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Decisions about a single replica that must be replaced before it is removed. It runs on node a, and node b stays. */
class SurgeTest {
    private static final Deployment.Strategy ROLLING = new Deployment.Strategy(true, false, Duration.ofMinutes(10));
    private static final Deployment.Strategy RECREATE = new Deployment.Strategy(false, false, Duration.ofMinutes(10));
    private static final Deployment.Rollout COMPLETE = new Deployment.Rollout(true, 1, 1, 1);
    private static final Deployment.Rollout HALF_WAY = new Deployment.Rollout(true, 2, 1, 1);
    private static final Deployment WEB = deployment(ROLLING, COMPLETE, null);
    private static final String REMOVABLE = "NotUnneededLongEnough Surge";

    @TestFactory
    List<DynamicTest> scaleDown() {
        return new Table()
                .nodeReasons(
                        "without the annotation its PodDisruptionBudget blocks removal",
                        of(web(), pdb("web", 0)),
                        "a",
                        "NotEnoughPdb")
                .nodeReasons(
                        "with the annotation no PodDisruptionBudget is checked",
                        of(web(), WEB, pdb("web", 0)),
                        "a",
                        REMOVABLE)
                .nodeReasons(
                        "more replicas are evicted as usual",
                        of(web(), new Deployment("shop", "web", 1, "true", 2, ROLLING, COMPLETE, null), pdb("web", 0)),
                        "a",
                        "NotEnoughPdb")
                .nodeReasons(
                        "a mistyped value keeps the node",
                        of(web(), new Deployment("shop", "web", 1, "yes", 1, ROLLING, COMPLETE, null)),
                        "a",
                        "CannotSurge")
                .nodeReasons(
                        "a strategy that stops the old pod first keeps the node",
                        of(web(), deployment(RECREATE, COMPLETE, null)),
                        "a",
                        "CannotSurge")
                .nodeReasons(
                        "a paused Deployment keeps the node",
                        of(
                                web(),
                                deployment(
                                        new Deployment.Strategy(true, true, Duration.ofMinutes(10)), COMPLETE, null)),
                        "a",
                        "CannotSurge")
                .nodeReasons(
                        "a rollout in progress keeps the node",
                        of(web(), deployment(ROLLING, HALF_WAY, null)),
                        "a",
                        "CannotSurge")
                .nodeReasons(
                        "a rollout back to a template that was marked for another pod",
                        of(web(), deployment(ROLLING, HALF_WAY, new SurgeMark("web-9", Situation.ago("1m")).text())),
                        "a",
                        "CannotSurge")
                .nodeReasons(
                        "a toleration of the taint keeps the node", of(web().tolerates(""), WEB), "a", "CannotSurge")
                .nodeReasons(
                        "a ReadWriteOnce claim keeps the node", withClaim("data", "ReadWriteOnce"), "a", "CannotSurge")
                .nodeReasons("a shared claim allows the surge", withClaim("data", "ReadWriteMany"), "a", REMOVABLE)
                .nodeReasons(
                        "an ephemeral claim allows the surge",
                        withClaim("web-0-scratch", "ReadWriteOnce"),
                        "a",
                        REMOVABLE)
                .nodeReasons(
                        "safe-to-evict still blocks removal",
                        of(web().annotation(Annotations.SAFE_TO_EVICT, "false"), WEB),
                        "a",
                        "NotSafeToEvictAnnotation")
                .nodeReasons(
                        "a Deployment that is down needs no surge",
                        of(
                                web().status(Pod.Status.UNREADY),
                                deployment(RECREATE, new Deployment.Rollout(true, 1, 1, 0), null)),
                        "a",
                        "NotUnneededLongEnough")
                .removable(
                        "an evicted pod leaves its zone free for its replacement",
                        of(web().avoids("web", WellKnownLabels.ZONE)),
                        "a")
                .nodeReasons(
                        "a surged pod keeps its replacement out of its zone",
                        of(web().avoids("web", WellKnownLabels.ZONE), WEB),
                        "a",
                        "NoPlaceToMovePods")
                .nodeReasons(
                        "a surged pod can move to another zone",
                        of(
                                web().avoids("web", WellKnownLabels.ZONE),
                                WEB,
                                node("b").zone("west")),
                        "a",
                        REMOVABLE)
                .nodeReasons("once the new pod exists, no more capacity is reserved", halfWay("1m"), "a", REMOVABLE)
                .row(
                        "a new pod that is overdue keeps the node",
                        halfWay("11m"),
                        decision -> decision.node("a").reasons().get(0).message(),
                        "pod shop/web-0 must be replaced before it is removed, but Deployment web had no new pod ready by 2026-06-01T11:59:00Z")
                .rows();
    }

    @TestFactory
    List<DynamicTest> windows() {
        return new Table()
                .row(
                        "a window surges a pod that fits elsewhere",
                        during(1, false, WEB, pdb("web", 0)),
                        SurgeTest::outcome,
                        "surged")
                .row(
                        "a window keeps a pod that fits elsewhere but cannot surge",
                        during(1, false, deployment(RECREATE, COMPLETE, null)),
                        SurgeTest::outcome,
                        "kept")
                .row(
                        "a forced window evicts a pod that cannot surge",
                        during(1, true, deployment(RECREATE, COMPLETE, null)),
                        SurgeTest::outcome,
                        "evicted")
                .row("force still surges where it can", during(1, true, WEB), SurgeTest::outcome, "surged")
                .row(
                        "a pod that fits only on a node that goes too is evicted",
                        during(
                                1,
                                false,
                                WEB,
                                pod("filler").cpu("1").on("b"),
                                node("c"),
                                pod("other").cpu("2").on("c")),
                        SurgeTest::outcome,
                        "evicted")
                .row("a pod that fits nowhere is evicted", during(0, false, WEB), SurgeTest::outcome, "evicted")
                .row(
                        "a pod that fits nowhere is evicted even if it cannot surge",
                        during(0, false, deployment(RECREATE, COMPLETE, null)),
                        SurgeTest::outcome,
                        "evicted")
                .row(
                        "a pod that fits nowhere is subject to its PodDisruptionBudget",
                        during(0, false, WEB, pdb("web", 0)),
                        SurgeTest::outcome,
                        "kept")
                .rows();
    }

    private static String outcome(Decision decision) {
        return decision.plan().removals().stream()
                .filter(removal -> removal.subject().equals("a"))
                .findFirst()
                .map(removal -> removal.surges().waived().isEmpty() ? "surged" : "evicted")
                .orElse("kept");
    }

    private static Situation during(int max, boolean force, Object... parts) {
        return of(web())
                .and(parts)
                .set(
                        "schedules",
                        List.of(Map.of(
                                "nodeGroups",
                                "general",
                                "start",
                                "0 8 * * *",
                                "end",
                                "0 20 * * *",
                                "max",
                                max,
                                "force",
                                force)));
    }

    /** The new pod has taken the last free capacity on node b. */
    private static Situation halfWay(String age) {
        return of(
                web(),
                pod("next")
                        .ofDeployment("web")
                        .cpu("1")
                        .status(Pod.Status.PENDING)
                        .on("b"),
                deployment(ROLLING, HALF_WAY, new SurgeMark("web-0", Situation.ago(age)).text()));
    }

    private static Situation withClaim(String name, String mode) {
        return of(
                web().claims(name).with(spec -> spec.ephemeralVolumes(List.of("scratch"))),
                WEB,
                new VolumeClaim("shop", name, "", "disk", 1, List.of(mode), Selector.EVERYTHING, null, false),
                new Volume("disk", Labels.NONE, "", "", null, 1, List.of(mode), "shop/" + name, false, false, false));
    }

    private static Situation of(Object... parts) {
        return Situation.of(
                        node("a").zone("east"),
                        node("b").zone("east"),
                        pod("anchor")
                                .cpu("2500m")
                                .annotation(Annotations.SAFE_TO_EVICT, "false")
                                .on("b"))
                .and(parts);
    }

    private static PodBuilder web() {
        return pod("web").ofDeployment("web").cpu("1").on("a");
    }

    private static Deployment deployment(Deployment.Strategy strategy, Deployment.Rollout rollout, String mark) {
        return new Deployment("shop", "web", 1, "true", 1, strategy, rollout, mark);
    }
}
