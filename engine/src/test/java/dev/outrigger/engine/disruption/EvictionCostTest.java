package dev.outrigger.engine.disruption;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.state.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** When a replacement has paid for its evictions. Each large node could be replaced by a small one, which saves 0.2 an hour. */
class EvictionCostTest {
    @TestFactory
    List<DynamicTest> aReplacementStarts() {
        // The pods are worth 0.056 an hour, so at eight hours their evictions are worth 135 minutes of waste. The load
        // is steady, which halves the wait.
        return new Table()
                .grows(
                        "not while its evictions are worth more than was wasted",
                        oversized(web()).watchedFor("60m"),
                        "")
                .row(
                        "and says so",
                        oversized(web()).watchedFor("60m"),
                        decision -> decision.plan()
                                .replacements()
                                .get(0)
                                .waits()
                                .get(0)
                                .code(),
                        ReasonCode.NOT_WORTH_EVICTIONS_YET)
                .grows("once they are paid for", oversized(web()).watchedFor("70m"), "small+1")
                .grows(
                        "after the timer alone, if evictions are worth nothing",
                        oversized(web()).set("consolidationEvictionCost", "0s").watchedFor("10m"),
                        "small+1")
                .grows(
                        "later for pods of a high priority",
                        oversized(web().priority(1000)).watchedFor("70m"),
                        "")
                .grows("but in the end", oversized(web().priority(1000)).watchedFor("140m"), "small+1")
                .grows(
                        "later for pods with a high deletion cost",
                        oversized(web().deletionCost(1000)).watchedFor("70m"),
                        "")
                .grows(
                        "sooner for pods with a negative one",
                        oversized(web().deletionCost(-1000)).watchedFor("35m"),
                        "small+1")
                .grows(
                        "not for waste from before a gap in the scans",
                        oversized(web()).watchedFor("60m").unwatchedFor("6m").watchedFor("20m"),
                        "")
                .grows(
                        "not again after an aborted drain, while the load stays the same",
                        oversized(web())
                                .remembering(state -> state.withTimers(state.timers()
                                        .withFailedReplacement(
                                                "uid-a",
                                                none -> Backoff.after(
                                                        none,
                                                        Situation.NOW,
                                                        Duration.ofDays(2),
                                                        Duration.ofDays(4),
                                                        "a pod was left pending"))))
                                .watchedFor("4h"),
                        "")
                .grows(
                        "no sooner beside a group that costs nothing",
                        oversized(web()).and(group("owned").max(0).priced(0)).watchedFor("60m"),
                        "")
                .grows(
                        "no later under a discount on all groups",
                        oversized(web())
                                .set("consolidationMinSaving", 0.5)
                                .set(
                                        "discounts",
                                        List.of(Map.of("nodeGroups", List.of("small", "large"), "percent", 60)))
                                .watchedFor("70m"),
                        "small+1")
                .grows(
                        "never for a node that is paid for already",
                        oversized(web())
                                .set("reservations", List.of(Map.of("nodeGroups", "large", "nodes", 1)))
                                .watchedFor("140m"),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> amongEqualNodes() {
        Situation two = Situation.of(
                node("a"),
                pod("many").cpu("300m").times(4).on("a"),
                node("b"),
                pod("few").cpu("600m").times(2).on("b"));
        return new Table()
                .removable("the one with the fewest pods is removed", two, "b")
                .rows();
    }

    @Test
    void anUnusedReservationTakesThePodsOfANodeThatIsNot() {
        Situation situation = Situation.of(
                        group("small").priced(0.1),
                        group("large").has("cpu=16").priced(0.3),
                        node("a").in("small"),
                        web())
                .set("consolidation", true)
                .set("reservations", List.of(Map.of("nodeGroups", "large", "nodes", 1)));

        assertThat(situation.decide().plan().replacements())
                .singleElement()
                .extracting(replacement -> replacement.command().describeReplacement())
                .isEqualTo("replacing a by 1 node of large saves 0.100 an hour");
    }

    private static PodBuilder web() {
        return pod("web").cpu("1").times(3).on("a");
    }

    private static Situation oversized(PodBuilder pods) {
        return Situation.of(
                        group("small").priced(0.1),
                        group("large").has("cpu=16").priced(0.3),
                        node("a").in("large").has("cpu=16"),
                        pods)
                .set("consolidation", true)
                .set("consolidationEvictionCost", "8h");
    }
}
