package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.GroupBuilder;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.ExpanderPriorities;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.NodeClaim;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What the default expander launches. */
class CheapestMixTest {
    @TestFactory
    List<DynamicTest> theCheapestMix() {
        return new Table()
                .grows("a small pod gets a small node", menu(pod("web").cpu("1")), "small+1")
                .grows(
                        "large nodes take the bulk, and a small one the rest",
                        menu(pod("web").cpu("2").times(65)),
                        "large+8 small+1")
                .grows(
                        "each kind of pod gets the shape that suits it",
                        Situation.of(
                                group("compute").has("cpu=8 memory=8Gi").priced(0.2),
                                group("memory").has("cpu=2 memory=64Gi").priced(0.3),
                                group("general").has("cpu=8 memory=32Gi").priced(0.5),
                                pod("encode").asks("cpu=8 memory=4Gi").times(2),
                                pod("cache").asks("cpu=2 memory=60Gi")),
                        "compute+2 memory+1")
                .grows(
                        "a group at its maximum leaves the rest to the next cheapest",
                        menu(pod("web").cpu("2").times(64)).and(large().max(6)),
                        "large+6 small+8")
                .grows(
                        "pods with anti-affinity share their nodes with the others",
                        menu(
                                pod("db")
                                        .cpu("1")
                                        .avoids("db", WellKnownLabels.HOSTNAME)
                                        .times(2),
                                pod("web").cpu("5").times(6)),
                        "large+2")
                .grows(
                        "among equal groups the smallest grows",
                        Situation.of(
                                group("x").priced(0.1),
                                group("y").priced(0.1),
                                node("a").in("x"),
                                pod("full").cpu("4").on("a"),
                                pod("web").cpu("1")),
                        "y+1")
                .grows(
                        "a cheap GPU node is not launched for pods with no GPU",
                        menu(pod("web").cpu("3"))
                                .and(group("gpu").has("nvidia.com/gpu=1").priced(0.01)),
                        "small+1")
                .grows(
                        "an expander that is set still decides",
                        menu(pod("web").cpu("2").times(65)).set("expander", "least-nodes"),
                        "large+9")
                .grows(
                        "priority narrows the groups, and the mix is packed among those",
                        menu(
                                        pod("web").cpu("2").times(9),
                                        group("tiny").has("cpu=2").priced(0.06),
                                        new ExpanderPriorities("kube-system", Map.of(10, List.of("small|tiny")), null))
                                .set("expander", "priority,cheapest"),
                        "small+4 tiny+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> limits() {
        return new Table()
                .grows(
                        "a limit on nodes gets nodes that hold all pods",
                        menu(pod("web").cpu("2").times(8))
                                .and(large().priced(0.9))
                                .set("maxNodesTotal", 2),
                        "large+1")
                .podOutcome(
                        "a limit serves the higher priority first",
                        Situation.of(
                                group("general").max(1).priced(0.1),
                                pod("urgent").cpu("3").priority(100),
                                pod("batch").cpu("4")),
                        "urgent-0",
                        "SCALE_UP")
                .grows(
                        "no node is much of the cluster if smaller ones cost about the same",
                        Situation.of(
                                group("small").max(50).priced(0.1),
                                group("huge").has("cpu=64 memory=256Gi").priced(1.59),
                                pod("web").cpu("2").times(32)),
                        "small+16")
                .rows();
    }

    @TestFactory
    List<DynamicTest> withNoPrice() {
        Situation unpriced = Situation.of(
                group("small"),
                group("large").has("cpu=16 memory=64Gi"),
                pod("web").cpu("1"));
        return new Table()
                .grows("groups are ranked by size", unpriced, "small+1")
                .row("and a notice says so", unpriced, Decision::notices, "PriceEstimated")
                .grows(
                        "a guess does not beat a known price for the same size",
                        Situation.of(group("guessed"), group("known").priced(40), pod("web")),
                        "known+1")
                .row("one group leaves nothing to rank", Situation.of(pod("web")), Decision::notices, "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> whatIsPaidForAlready() {
        Map<String, Object> twoLarge = Map.of("nodeGroups", "large", "nodes", 2);
        Map<String, Object> commitment = Map.of("nodeGroups", "large", "hourlyCommitment", 0.27, "percent", 25);
        return new Table()
                .grows(
                        "a reservation is used first",
                        menu(pod("web").cpu("1")).set("reservations", List.of(twoLarge)),
                        "large+1")
                .grows(
                        "and no further than it goes",
                        menu(pod("web").cpu("2").times(17)).set("reservations", List.of(twoLarge)),
                        "large+2 small+1")
                .grows(
                        "running nodes have used it up",
                        menu(
                                        pod("web").cpu("1"),
                                        node("a").in("large").has("cpu=16"),
                                        pod("full").cpu("16").on("a"))
                                .set("reservations", List.of(Map.of("nodeGroups", "large", "nodes", 1))),
                        "small+1")
                .grows(
                        "a Savings Plan is used up to its commitment",
                        menu(pod("web").cpu("2").times(9)).set("savingsPlans", List.of(commitment)),
                        "large+1 small+1")
                .grows(
                        "one reserved node does not make a group free for pods that each need a node",
                        menu(pod("db").avoids("db", WellKnownLabels.HOSTNAME).times(9))
                                .set("reservations", List.of(Map.of("nodeGroups", "large", "nodes", 1))),
                        "small+9")
                .grows(
                        "a discount changes which group is cheaper",
                        menu(pod("web").cpu("2").times(32))
                                .set("discounts", List.of(Map.of("nodeGroups", "small", "percent", 20))),
                        "small+16")
                .removable(
                        "a reserved node is removed last",
                        menu(
                                        node("a").in("large").has("cpu=16"),
                                        pod("one").cpu("1").on("a"),
                                        node("b").in("small"),
                                        pod("two").cpu("1").on("b"))
                                .set("reservations", List.of(twoLarge)),
                        "b")
                .rows();
    }

    @Test
    void cheapestCannotFollowAnExpanderThatRanksOneGroup() {
        assertThatThrownBy(() -> Settings.parse(Map.of("expander", "least-waste,cheapest")))
                .hasMessageContaining("may have cheapest only alone, or as priority,cheapest");
    }

    @Test
    void aBurstOfMoreKindsThanAClaimListsIsLaunchedForOnce() {
        Situation burst = menu(unlike(400).toArray());
        Plan first = burst.decide().plan();
        first.scaleUp()
                .forEach(resize -> burst.and((resize.pool().equals("large") ? large() : small()).unfilled(resize.to()))
                        .remembering(state -> state.editPool(resize.pool(), draft -> {
                            draft.claim = new NodeClaim(Situation.NOW, Situation.NOW, resize.to(), resize.pods());
                            draft.lastGrowth = Situation.NOW;
                        })));

        assertThat(first.scaleUp()).isNotEmpty();
        assertThat(burst.decide().growth()).isEmpty();
    }

    @Test
    void whatTheStepBudgetLeavesIsDeferredToTheNextScan() {
        // Each pod has its own affinity and needs a node of its own, so that every check of one is a full search.
        Situation burst = Situation.of(group("general").max(20_000)).set("maxNodesPerScaleup", 20_000);
        IntStream.range(0, 12_000)
                .forEach(index -> burst.and(pod("job" + index)
                        .asks("memory=1Gi cpu=" + (3000 + index % 997) + "m ephemeral-storage=0 pods=1")
                        .priority(index)));

        Map<String, Long> outcomes = burst.decide().plan().pods().stream()
                .collect(Collectors.groupingBy(
                        pod -> pod.reasons().isEmpty()
                                ? pod.verdict().name()
                                : pod.reasons().get(0).code().code(),
                        Collectors.counting()));

        assertThat(outcomes).containsOnlyKeys("SCALE_UP", "PlanningDeferred");
    }

    @Test
    void thousandsOfHopelessPodsNameOnlyAFewGroupsEach() {
        Situation hopeless = Situation.of(pod("huge").cpu("100").times(5000));
        IntStream.range(0, 120).forEach(index -> hopeless.and(group("g" + index)));

        assertThat(hopeless.decide().pod("huge-0").reasons())
                .hasSize(4)
                .last()
                .extracting(Reason::message)
                .asString()
                .contains("117 more groups");
    }

    private static Stream<PodBuilder> unlike(int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> pod("job" + index)
                        .asks("cpu=" + (300 + index * 37 % 3100) + "m memory=" + (500 + index * 811 % 13000) + "Mi"));
    }

    /** A large node costs a tenth less for each core. */
    private static Situation menu(Object... parts) {
        return Situation.of(small(), large()).and(parts);
    }

    private static GroupBuilder small() {
        return group("small").max(500).priced(0.1);
    }

    private static GroupBuilder large() {
        return group("large").has("cpu=16 memory=64Gi").max(500).priced(0.36);
    }
}
