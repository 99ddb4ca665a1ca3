package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Nodes are launched for the pods that the scheduler will preempt, and not for the pod that preempts them. */
class PreemptionTest {
    @TestFactory
    List<DynamicTest> theVictimsThatComeBackGetNodes() {
        return new Table()
                .podOutcome(
                        "the pod is expected on the full node",
                        full(pod("batch")).and(urgent()),
                        "urgent-0",
                        "FITS_EXISTING Preempts")
                .grows(
                        "its victim gets a node that suits the victim",
                        full(pod("batch")).and(urgent()),
                        "small+1")
                .grows(
                        "none, if the victim fits a ready node",
                        full(pod("batch")).and(node("b").in("small").has("cpu=2 memory=8Gi pods=110"), urgent()),
                        "")
                .grows(
                        "none, if it has no controller",
                        full(pod("batch").ownedBy(null)).and(urgent()),
                        "")
                .grows(
                        "none, if it is expendable",
                        full(pod("batch").priority(-100)).and(urgent()),
                        "")
                .grows(
                        "a nominated pod's victim gets one too",
                        full(pod("batch")).and(urgent().nominatedTo("a")),
                        "small+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aPodThatCannotPreemptGetsItsOwnNode() {
        return new Table()
                .grows("among equals", full(pod("batch").priority(1000)).and(urgent()), "general+1")
                .grows(
                        "by its policy",
                        full(pod("batch")).and(urgent().with(shape -> shape.mayPreempt(false))),
                        "general+1")
                .grows(
                        "if the victims would free too little",
                        full(pod("batch"))
                                .and(pod("agent").priority(2000).cpu("1500m").on("a"), urgent()),
                        "general+1")
                .grows(
                        "if the scheduler has long found no victim",
                        full(pod("batch")).and(urgent().unschedulableFor("5m")),
                        "general+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> theVictimsAreTheSchedulers() {
        return new Table()
                .row("the lowest priority", twoFull(10), PreemptionTest::nodeOfUrgent, "a")
                .row("on whichever node", twoFull(-5), PreemptionTest::nodeOfUrgent, "b")
                .row(
                        "but first those that no PodDisruptionBudget protects",
                        twoFull(10).and(Situation.pdb("batch", 0)),
                        PreemptionTest::nodeOfUrgent,
                        "b")
                .rows();
    }

    private static String nodeOfUrgent(Decision decision) {
        return decision.pod("urgent-0").node();
    }

    private static Situation twoFull(int priorityOnSecond) {
        return full(pod("batch"))
                .and(
                        node("b"),
                        pod("report").priority(priorityOnSecond).cpu("2").on("b"),
                        urgent());
    }

    private static Situation full(PodBuilder resident) {
        return Situation.of(
                group("general"),
                group("small").has("cpu=2 memory=8Gi pods=110"),
                node("a"),
                resident.cpu("2").on("a"));
    }

    private static PodBuilder urgent() {
        return pod("urgent").priority(1000).cpu("3");
    }
}
