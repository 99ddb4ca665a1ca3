package dev.outrigger.engine;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.fixture.Situation.pdb;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.NodeBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schedules, headroom, prices and consolidation, as one decision sees them. It is noon on a Monday unless a case says otherwise. */
class SavingTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            opens on the minute, in summer time  | 0 8 * * MON-FRI  | 0 20 * * MON-FRI | 2026-06-01T06:00:00Z | true
            and not a second before              | 0 8 * * MON-FRI  | 0 20 * * MON-FRI | 2026-06-01T05:59:59Z | false
            an hour later in winter              | 0 8 * * MON-FRI  | 0 20 * * MON-FRI | 2026-12-01T06:30:00Z | false
            closes on the minute                 | 0 8 * * MON-FRI  | 0 20 * * MON-FRI | 2026-06-01T18:00:00Z | false
            a night lasts over the weekend       | 0 20 * * MON-FRI | 0 8 * * MON-FRI  | 2026-06-07T12:00:00Z | true
            a skipped time comes with the jump   | 30 2 * * *       | 0 6 * * *        | 2026-03-29T01:00:00Z | true
            and not before it                    | 30 2 * * *       | 0 6 * * *        | 2026-03-29T00:59:00Z | false
            a repeated hour does not close it    | 30 2 * * *       | 0 6 * * *        | 2026-10-25T01:10:00Z | true
            nor open it again                    | 0 22 * * *       | 30 2 * * *       | 2026-10-25T01:10:00Z | false
            a one-off, on the zone's clock       | 2026-12-24T18:00 | 2026-12-27       | 2026-12-24T17:00:00Z | true
            a skipped one-off comes with the jump| 2027-03-28T02:30 | 2027-03-28T03:15 | 2027-03-28T01:00:00Z | true
            ends with its last date's midnight   | 2026-12-24T18:00 | 2026-12-27       | 2026-12-26T23:00:00Z | false
            """)
    void aWindowFollowsItsZonesClock(String name, String start, String end, String now, boolean open) {
        Situation situation = Situation.of()
                .set("schedules", List.of(window("start", start, "end", end, "timezone", "Europe/Berlin", "min", 2)))
                .at(now);

        assertThat(situation.decide().growth()).as(name).isEqualTo(open ? "general+2" : "");
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            start      | 0 8 * *      | start
            end        | 61 8 * * *   | end
            start      | 0 8 31 2 *   | start
            end        | 0 8 * * *    | never be open
            end        | 0 8,9 * * *  | never be open
            end        | 2026-12-24   | both
            start      | 2026-13-01   | start
            timezone   | Europe/Bonn  | timezone
            min        | 9            | above max
            nodeGroups | generel      | generel
            """)
    void aWrongWindowIsRefusedAtLoad(String key, String value, String named) {
        Map<String, Object> settings = Map.of(
                "schedules",
                List.of(window("max", 3, key, value)),
                "nodeGroups",
                List.of(Map.of("name", "general", "min", 0, "max", 9, "nodeSelector", Map.of("pool", "general"))));

        assertThatThrownBy(() -> Settings.parse(settings))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("schedules", named);
    }

    @TestFactory
    List<DynamicTest> schedules() {
        return new Table()
                .row(
                        "a lower max removes the emptiest nodes at once",
                        during(
                                window("max", 1),
                                node("a"),
                                node("b"),
                                pod("web").cpu("3").on("a"),
                                pod("web").cpu("2").on("b")),
                        Decision::removed,
                        "b")
                .removable(
                        "a PodDisruptionBudget still blocks removal",
                        scheduledToZero(pod("web").on("a"), pdb("web", 0)),
                        "")
                .removable(
                        "the PodDisruptionBudget must allow all pods that will stay pending",
                        scheduledToZero(pod("web").times(2).on("a"), pdb("web", 1)),
                        "")
                .removable(
                        "a forced window overrides the PodDisruptionBudget",
                        during(
                                window("max", 0, "force", true),
                                node("a"),
                                pod("web").on("a"),
                                pdb("web", 0),
                                pod("bare").ownedBy(null).on("a")),
                        "a")
                .removable(
                        "a protected pod blocks even a forced window",
                        during(
                                window("max", 0, "force", true),
                                node("a"),
                                pod("web")
                                        .annotation(Annotations.SAFE_TO_EVICT, "false")
                                        .on("a")),
                        "")
                .nodeReasons(
                        "kube-system pods are evicted last",
                        scheduledToZero(
                                node("b"),
                                pod("dns").in("kube-system").on("a"),
                                pod("web").on("b")),
                        "a",
                        "SystemPodsGoLast")
                .row(
                        "kube-system pods are evicted once no workload is left",
                        scheduledToZero(pod("dns").in("kube-system").on("a")),
                        Decision::removed,
                        "a")
                .removable(
                        "kube-system pods stay while a workload is blocked",
                        scheduledToZero(
                                node("b"),
                                pod("dns").in("kube-system").on("a"),
                                pod("bare").ownedBy(null).on("b")),
                        "")
                .removable(
                        "kube-system pods do not wait for a node that the zone balance keeps",
                        Situation.of(
                                        group("general")
                                                .with(group -> group.zones(List.of("x", "y"))
                                                        .rebalancesZones(true)
                                                        .instances(List.of(
                                                                instance("x1", "x"),
                                                                instance("x2", "x"),
                                                                instance("y1", "y")))),
                                        node("x1").zone("x").annotation(Annotations.SCALE_DOWN_DISABLED, "true"),
                                        node("x2").zone("x").annotation(Annotations.SCALE_DOWN_DISABLED, "true"),
                                        node("y1").zone("y"),
                                        pod("web").on("y1"),
                                        group("system"),
                                        node("s").in("system"),
                                        pod("dns").in("kube-system").on("s"))
                                .set(
                                        "schedules",
                                        List.of(window("nodeGroups", List.of("general", "system"), "max", 0))),
                        "")
                .removable(
                        "kube-system pods stay while another group is not scheduled to zero",
                        scheduledToZero(
                                group("general"),
                                group("awake"),
                                pod("dns").in("kube-system").on("a")),
                        "")
                .podOutcome(
                        "a pending pod's reasons name the window",
                        during(window("max", 0), pod("web")),
                        "web-0",
                        "NO_GROUP NodeGroupMaxSizeReached Asleep")
                .row(
                        "the cloud's own minimum is named",
                        scheduledToZero(group("general").with(group -> group.cloudBounds(1, 9))),
                        Decision::notices,
                        "Configuration")
                .nodeReasons(
                        "a window can forbid removals",
                        during(window("scaleDown", false), node("a")),
                        "a",
                        "ScaleDownDisabled")
                .grows(
                        "the later of two windows wins",
                        Situation.of().set("schedules", List.of(window("max", 0), window("min", 3))),
                        "general+3")
                .grows(
                        "a group returns to its own minimum when the window closes",
                        during(window("max", 0), group("general").min(2)).at("2026-06-01T20:00:00Z"),
                        "general+2")
                .row(
                        "a node that a window removes has the reason Scheduled",
                        scheduledToZero(pod("web").cpu("3").on("a")),
                        decision -> decision.removed() + " " + decision.why("a"),
                        "a Scheduled")
                .nodeReasons(
                        "a full node that a window cannot remove shows only what blocks it",
                        scheduledToZero(pod("web").cpu("3").on("a"), pdb("web", 0)),
                        "a",
                        "NotEnoughPdb")
                .removable(
                        "scale-down-disabled blocks a forced window",
                        during(
                                window("max", 0, "force", true),
                                node("a").annotation(Annotations.SCALE_DOWN_DISABLED, "true")),
                        "")
                .nodeReasons(
                        "no later window cancels a ban on removals",
                        Situation.of(node("a")).set("schedules", List.of(window("scaleDown", false), window("max", 0))),
                        "a",
                        "ScaleDownDisabled")
                .row(
                        "a start that falls on an end is no change",
                        during(window("min", 1, "start", "0 0 * * *", "end", "0 0 * * MON,TUE")),
                        SavingTest::groupReasons,
                        "no window is open for group general; the next change is at 2026-06-03T00:00:00Z")
                .row(
                        "the next change is shown",
                        during(window("min", 0)),
                        decision ->
                                decision.plan().groups().get(0).reasons().get(0).message(),
                        "a window keeps group general between 0 and 10; the next change is at 2026-06-01T20:00:00Z")
                .rows();
    }

    @TestFactory
    List<DynamicTest> headroom() {
        Map<String, Object> twoPods = Map.of("nodeGroups", "general", "pods", 2, "requests", Map.of("cpu", "3"));
        return new Table()
                .grows(
                        "is launched in its own group",
                        Situation.of(group("general"), group("other"), node("x").in("other"))
                                .set("headroom", List.of(twoPods)),
                        "general+2")
                .removable(
                        "keeps empty nodes",
                        Situation.of(node("a"), node("b"), node("c")).set("headroom", List.of(twoPods)),
                        "a")
                .row(
                        "shows in the plan",
                        Situation.of().set("headroom", List.of(twoPods)),
                        SavingTest::groupReasons,
                        "group general keeps headroom for 2 pods of cpu 3")
                .row(
                        "says when its shape fits no node",
                        Situation.of(group("general").has("cpu=2")).set("headroom", List.of(twoPods)),
                        decision -> groupReasons(decision).contains("does not fit a new node"),
                        true)
                .row(
                        "is no pending pod",
                        Situation.of().set("headroom", List.of(twoPods)),
                        decision -> decision.plan().pods(),
                        List.of())
                .podOutcome(
                        "yields to real pods",
                        Situation.of(node("a"), pod("web").cpu("3")).set("headroom", List.of(twoPods)),
                        "web-0",
                        "FITS_EXISTING")
                .grows(
                        "as a share of the requests",
                        Situation.of(node("a"), pod("web").cpu("3").on("a"))
                                .set("headroom", List.of(Map.of("nodeGroups", "general", "percent", 50))),
                        "general+1")
                .grows(
                        "needs no launch if the capacity is already free",
                        Situation.of(node("a"), pod("web").cpu("3").on("a"))
                                .set("headroom", List.of(Map.of("nodeGroups", "general", "percent", 30))),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> cost() {
        Function<Decision, Object> replacements = decision -> decision.plan().replacements().stream()
                .map(replacement -> replacement.command().describeReplacement())
                .collect(Collectors.joining("; "));
        return new Table()
                .grows(
                        "the price expander picks the cheapest option",
                        priced(group("unknown"), pod("web").cpu("3").times(4)).set("expander", "price"),
                        "large+1")
                .grows(
                        "maxHourlyCost stops growth",
                        Situation.of(
                                        group("general").with(group -> group.hourlyPrice(0.1)),
                                        pod("web").cpu("3").times(5))
                                .set("maxHourlyCost", 0.3),
                        "general+3")
                .podOutcome(
                        "an unknown price is not zero",
                        Situation.of(pod("web")).set("maxHourlyCost", 9),
                        "web-0",
                        "NO_GROUP MaxResourceLimitReached")
                .grows(
                        "a price may be a tag",
                        Situation.of(
                                        group("general").with(group -> group.options(Labels.of("hourlyprice", "5"))),
                                        pod("web").cpu("3").times(2))
                                .set("maxHourlyCost", 9),
                        "general+1")
                .grows(
                        "a price may be listed in the configuration, for any provider",
                        Situation.of(pod("web").cpu("3").times(2))
                                .set("maxHourlyCost", 9)
                                .set("prices", List.of(price("general", 5))),
                        "general+1")
                .row(
                        "a price tag overrides the configuration",
                        Situation.of(group("general").with(group -> group.options(Labels.of("hourlyprice", "2"))))
                                .set("prices", List.of(price("general", 5))),
                        decision -> decision.plan().groups().get(0).hourlyPrice(),
                        2.0)
                .row(
                        "a price for an unknown group gives a notice",
                        Situation.of().set("prices", List.of(price("generel", 5))),
                        Decision::notices,
                        "Configuration")
                .row("consolidation is off by default", oversized().set("consolidation", false), replacements, "")
                .row(
                        "a large node is replaced with a small one",
                        oversized(),
                        replacements,
                        "replacing a by 1 node of small saves 0.250 an hour")
                .grows(
                        "nothing is launched before the timer runs out",
                        oversized().watchedFor("9m"),
                        "")
                .grows(
                        "the replacement is launched once the timer runs out",
                        oversized().watchedFor("10m"),
                        "small+1")
                .row(
                        "no replacement saves less than the minimum",
                        oversized().set("consolidationMinSaving", 0.8),
                        replacements,
                        "")
                .row(
                        "a young node is not replaced",
                        oversized()
                                .and(large("a").aged("20m"))
                                .set("consolidationMinNodeAge", "1h")
                                .watchedFor("30m"),
                        Decision::growth,
                        "")
                .grows(
                        "a young node's timer can run out just as it reaches the minimum age",
                        oversized().and(large("a").aged("5m")).watchedFor("10m"),
                        "small+1")
                .grows(
                        "no replacement starts before the minimum age",
                        oversized().and(large("a").aged("4m")).watchedFor("10m"),
                        "")
                .row("a PodDisruptionBudget blocks a replacement", oversized().and(pdb("web", 0)), replacements, "")
                .row(
                        "a removal that needs no launch comes before a greater saving that does",
                        priced(
                                        large("a"),
                                        pod("big").cpu("6").on("a"),
                                        pod("rest").cpu("3").on("a"),
                                        large("b"),
                                        pod("anchor").cpu("9").on("b").annotation(Annotations.SAFE_TO_EVICT, "false"),
                                        node("c").in("small"),
                                        pod("web").cpu("3").on("c"))
                                .set("consolidation", true)
                                .set("consolidationEvictionCost", "0s"),
                        decision -> decision.plan()
                                .replacements()
                                .get(0)
                                .command()
                                .launchCounts()
                                .toString(),
                        "{}")
                .row(
                        "full nodes merge into a cheaper one",
                        priced().and(IntStream.range(0, 4)
                                        .boxed()
                                        .flatMap(index -> Stream.of(
                                                node("n" + index).in("small"),
                                                pod("web").cpu("3").on("n" + index)))
                                        .toArray())
                                .set("consolidation", true),
                        replacements,
                        "replacing n0, n1, n2, n3 by 1 node of large saves 0.050 an hour")
                .rows();
    }

    @Test
    void twoPricesForOneGroupAreRefused() {
        assertThatThrownBy(() -> Settings.parse(Map.of("prices", List.of(price("general", 1), price("general", 2)))))
                .hasMessageContainingAll("prices", "general", "two prices");
    }

    private static Map<String, Object> price(String group, double hourly) {
        return Map.of("nodeGroups", group, "hourlyPrice", hourly);
    }

    private static String groupReasons(Decision decision) {
        return decision.plan().groups().get(0).reasons().stream()
                .map(Reason::message)
                .collect(Collectors.joining("; "));
    }

    /** A window that is open from 08:00 to 20:00 each day, with these keys and values added. */
    private static Map<String, Object> window(Object... entries) {
        Map<String, Object> window =
                new HashMap<>(Map.of("nodeGroups", "general", "start", "0 8 * * *", "end", "0 20 * * *"));
        IntStream.range(0, entries.length / 2)
                .forEach(pair -> window.put((String) entries[2 * pair], entries[2 * pair + 1]));
        return window;
    }

    private static Situation during(Map<String, Object> window, Object... parts) {
        return Situation.of(parts).set("schedules", List.of(window));
    }

    private static Instance instance(String node, String zone) {
        return Instance.of(node, "test://" + node, Instance.State.LIVE).withZone(zone);
    }

    private static Situation scheduledToZero(Object... parts) {
        return during(window("max", 0), node("a")).and(parts);
    }

    private static Situation priced(Object... parts) {
        return Situation.of(
                        group("small").with(group -> group.hourlyPrice(0.1)),
                        group("large").has("cpu=16").with(group -> group.hourlyPrice(0.35)))
                .and(parts);
    }

    private static Situation oversized() {
        return priced(large("a"), pod("web").cpu("3").on("a")).set("consolidation", true);
    }

    private static NodeBuilder large(String name) {
        return node(name).in("large").has("cpu=16");
    }
}
