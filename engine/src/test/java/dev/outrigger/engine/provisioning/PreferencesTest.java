package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.model.WellKnownLabels.ZONE;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.GroupBuilder;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Preferences;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.SpreadConstraint;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** What pods prefer narrows what is launched, and costs no extra node. */
class PreferencesTest {
    @TestFactory
    List<DynamicTest> aPreferenceComesBeforeThePrice() {
        return new Table()
                .grows("without one, the cheaper group grows", cheapAndDear().and(pod("web")), "cheap+1")
                .grows("a preferred affinity", cheapAndDear().and(preferring("dear")), "dear+1")
                .grows(
                        "the heavier of two",
                        cheapAndDear().and(group("third").priced(0.5), preferring("third", "dear")),
                        "third+1")
                .grows(
                        "the lighter, if the heavier is full",
                        cheapAndDear().and(group("third").max(0), preferring("third", "dear")),
                        "dear+1")
                .grows("a PreferNoSchedule taint", cheapAndDear().and(avoided(), pod("web")), "dear+1")
                .grows(
                        "unless the pod tolerates it",
                        cheapAndDear().and(avoided(), pod("web").tolerates("spare")),
                        "cheap+1")
                .row(
                        "a soft spread",
                        zones().and(spreadSoftly().cpu("3").times(2)),
                        decision -> decision.plan().scaleUp().size(),
                        2)
                .rows();
    }

    @TestFactory
    List<DynamicTest> aPreferenceGivesWay() {
        return new Table()
                .grows("if no group meets it", cheapAndDear().and(preferring("missing")), "cheap+1")
                .grows(
                        "if its group is too small for the pod",
                        cheapAndDear()
                                .and(
                                        group("dear").has("cpu=2 memory=16Gi pods=110"),
                                        preferring("dear").cpu("3")),
                        "cheap+1")
                .grows(
                        "once its group is full",
                        cheapAndDear()
                                .and(
                                        group("dear").priced(1).max(1),
                                        preferring("dear").cpu("3").times(3)),
                        "cheap+2 dear+1")
                .grows("if only an avoided group is left", Situation.of(avoided(), pod("web")), "cheap+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aPreferenceAddsNoNode() {
        return new Table()
                .grows("if a ready node has room", cheapAndDear().and(node("a").in("cheap"), preferring("dear")), "")
                .grows(
                        "if a node on order has",
                        cheapAndDear().and(group("cheap").priced(0.1).unfilled(1), preferring("dear")),
                        "")
                .row(
                        "for a soft spread whose pods fit one node",
                        zones().and(spreadSoftly().times(6)),
                        PreferencesTest::nodesAdded,
                        1)
                .row(
                        "for two pods that prefer different groups and fit one node",
                        cheapAndDear().and(preferring("dear"), preferring("cheap")),
                        PreferencesTest::nodesAdded,
                        1)
                .rows();
    }

    @TestFactory
    List<DynamicTest> consolidationKeepsAPreferenceThatIsMet() {
        return new Table()
                .row("a pod with none moves to a cheaper node", onADearNode(pod("web")), Decision::growth, "cheap+1")
                .row("one that prefers its node stays", onADearNode(preferring("dear")), Decision::growth, "")
                .row("one that prefers neither moves", onADearNode(preferring("missing")), Decision::growth, "cheap+1")
                .rows();
    }

    private static Situation onADearNode(PodBuilder pod) {
        return cheapAndDear()
                .and(node("a").in("dear"), pod.cpu("3").on("a"))
                .set("consolidation", true)
                .watchedFor("2h");
    }

    private static int nodesAdded(Decision decision) {
        return decision.plan().scaleUp().stream()
                .mapToInt(resize -> resize.to() - resize.from())
                .sum();
    }

    private static Situation cheapAndDear() {
        return Situation.of(group("cheap").priced(0.1), group("dear").priced(1)).set("expander", "price");
    }

    private static GroupBuilder avoided() {
        return group("cheap").priced(0.1).taint("spare=true:PreferNoSchedule");
    }

    private static Situation zones() {
        return Situation.of(
                        group("x").label(ZONE, "x").priced(0.1),
                        group("y").label(ZONE, "y").priced(0.2))
                .set("expander", "price");
    }

    private static PodBuilder spreadSoftly() {
        return pod("web")
                .with(shape -> shape.preferences(
                        new Preferences(List.of(), List.of(SpreadConstraint.of(PodBuilder.app("web"), ZONE, 1)))));
    }

    /** Each group weighs less than the one before. */
    private static PodBuilder preferring(String... groups) {
        List<Preferences.Weighted> terms = IntStream.range(0, groups.length)
                .mapToObj(index -> new Preferences.Weighted(
                        100 - 50 * index,
                        NodeSelector.of(new Requirement("pool", Requirement.Operator.IN, List.of(groups[index])))))
                .toList();
        return pod("likes-" + groups[0]).with(shape -> shape.preferences(new Preferences(terms, List.of())));
    }
}
