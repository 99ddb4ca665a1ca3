package dev.outrigger.simulator.replay;

import static dev.outrigger.simulator.replay.TestTrace.size;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.config.Discount;
import dev.outrigger.engine.config.Reservation;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.SavingsPlan;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.simulator.replay.ReplayResult.Minute;
import dev.outrigger.simulator.replay.ReplayResult.NodeLife;
import dev.outrigger.simulator.replay.ReplayResult.Unplaceable;
import dev.outrigger.simulator.replay.Trace.Size;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
    private static final Duration BOOT = ofSeconds(105);
    private static final Replay WHOLE = new Replay(Duration.ZERO, BOOT);

    /** Costs 0.001 a second. */
    private static final Map<String, Object> SMALL = group("small", 4, 16, 3.6);

    @ParameterizedTest(name = "warm-up {0} s, boot time {1} s")
    @CsvSource({"0, 105, 3.59, 114.5", "1830, 105, 1.77, 0", "60, 300, 3.54, 251.5", "0, 0, 3.59, 9.5"})
    void aNodeIsPaidForFromItsOrderAndTheTotalsLeaveOutTheWarmUp(long warmUp, long boot, double cost, double waited) {
        Trace trace = new TestTrace().service("web", 1, size(2, 1), 0, 60).build();

        ReplayResult result = new Replay(ofSeconds(warmUp), ofSeconds(boot)).run(groups(SMALL), trace);

        assertThat(result.nodes()).containsExactly(new NodeLife("small", 10, 10 + boot, null));
        assertThat(result.cost()).isCloseTo(cost, within(1e-9));
        assertThat(result.bound()).isCloseTo(0.0005 * (3600 - warmUp), within(1e-9));
        assertThat(60 * result.podMinutesPending()).isCloseTo(waited, within(1.5));
        assertThat(result.minutes()).hasSize(60);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"a service is evicted from an under-used node, false, 1", "a job is not, true, 0"})
    void onlyServicesAreEvicted(String name, boolean jobs, int evictions) {
        // Each node gets one pod of the filler and then one small pod, which outlives it.
        TestTrace trace = new TestTrace().daemon("logs", size(0.1, 0), 0, 240).service("filler", 2, size(3, 1), 0, 20);
        if (jobs) {
            trace.job("a", size(0.6, 1), 5, 240).job("b", size(0.6, 1), 5, 240);
        } else {
            trace.service("a", 2, size(0.6, 1), 5, 240);
        }

        ReplayResult result = WHOLE.run(groups(SMALL), trace.build());

        assertThat(result.evictions()).as(name).isEqualTo(evictions);
        assertThat(result.minutes().stream().mapToInt(Minute::evictions).sum()).isEqualTo(evictions);
        assertThat(result.nodes())
                .hasSize(2)
                .filteredOn(node -> node.endedAt() != null)
                .hasSize(evictions);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"a job's row ends that very pod, true, 0", "a ReplicaSet deletes its younger pod, false, 1"})
    void whenTheOlderOfTwoRowsEnds(String name, boolean jobs, int freedNode) {
        Size whole = size(3, 1);
        TestTrace trace = jobs
                ? new TestTrace().job("work", whole, 0, 60).job("work", whole, 50, 120)
                : new TestTrace().service("work", 1, whole, 0, 60).service("work", 1, whole, 50, 120);

        ReplayResult result = WHOLE.run(groups(SMALL), trace.build());

        assertThat(result.nodes()).hasSize(2);
        assertThat(result.nodes().get(freedNode).endedAt()).as(name).isNotNull();
        assertThat(result.nodes().get(1 - freedNode).endedAt()).isNull();
        assertThat(result.evictions()).isZero();
    }

    @Test
    void theRowsOfOneServiceKeepTheirOwnSizes() {
        Trace trace = new TestTrace()
                .service("web", 1, size(3.5, 1), 0, 60)
                .service("web", 2, size(1, 1), 10, 120)
                .build();

        ReplayResult result = WHOLE.run(groups(SMALL), trace);

        assertThat(result.nodes()).extracting(node -> node.endedAt() != null).containsExactly(true, false);
        assertThat(result.minutes().get(30).hourlyBound()).isCloseTo(3.6 * 5.5 / 4, within(1e-9));
        assertThat(result.minutes().get(90).hourlyBound()).isCloseTo(3.6 * 2 / 4, within(1e-9));
    }

    @Test
    void theRowsOfOneDaemonAreOneDaemonSetThatTakesRoomOnEachNode() {
        Trace trace = new TestTrace()
                .daemon("logs", size(1, 0), 0, 30)
                .daemon("logs", size(1, 0), 0, 30)
                .service("web", 2, size(2, 1), 0, 30)
                .build();

        ReplayResult result = WHOLE.run(groups(SMALL), trace);

        assertThat(result.nodes()).hasSize(2);
        assertThat(result.minutes().get(29).pendingPods()).isZero();
        assertThat(result.bound()).isCloseTo(1.8 * 4 / 3, within(1e-9));
    }

    @Test
    void podsThatNoGroupCanHoldWaitUntilTheyEndAndAreLeftOutOfTheBound() {
        Trace trace = new TestTrace()
                .service("huge", 2, size(5, 1), 0, 10)
                .job("train", new Size(1000, 0, 1), 0, 30)
                .daemon("logs", size(0.1, 0), 0, 60)
                .build();

        ReplayResult result = WHOLE.run(groups(SMALL), trace);

        assertThat(result.unplaceable()).containsExactly(new Unplaceable("huge", 2), new Unplaceable("train", 1));
        assertThat(result.podMinutesPending()).isCloseTo(50, within(0.1));
        assertThat(result.nodes()).isEmpty();
        assertThat(result.bound()).isZero();
    }

    @Test
    void onlyPodsWithGpusGoToATaintedGpuGroup() {
        Map<String, Object> gpus = with(
                group("gpu", 16, 64, 1),
                "template",
                Map.of(
                        "allocatable", Map.of("cpu", "16", "memory", "64Gi", "nvidia.com/gpu", "2"),
                        "taints", List.of(Map.of("key", "nvidia.com/gpu", "effect", "NoSchedule"))));
        Trace trace = new TestTrace()
                .service("model", 3, new Size(1000, 1 << 30, 1), 0, 60)
                .service("web", 1, size(1, 1), 0, 60)
                .build();

        ReplayResult result = WHOLE.run(groups(SMALL, gpus), trace);

        assertThat(result.nodes()).extracting(NodeLife::nodeGroup).containsExactlyInAnyOrder("gpu", "gpu", "small");
        assertThat(result.bound()).isCloseTo(1.5 + 0.9, within(1e-9));
    }

    @Test
    void aGroupWithNoPriceHasAnUnknownCostUnlessPricesGivesOne() {
        Map<String, Object> unpriced = new HashMap<>(SMALL);
        unpriced.remove("hourlyPrice");
        Trace trace = new TestTrace().service("web", 1, size(1, 1), 0, 60).build();
        Map<String, Object> prices = Map.of("prices", List.of(Map.of("nodeGroups", "small", "hourlyPrice", 7.2)));

        ReplayResult unknown = WHOLE.run(groups(unpriced), trace);
        ReplayResult given = WHOLE.run(configured(prices, List.of(unpriced)), trace);

        assertThat(unknown.cost()).isNull();
        assertThat(unknown.bound()).isNull();
        assertThat(unknown.notices()).anyMatch(notice -> notice.contains("no hourlyPrice for small"));
        assertThat(given.cost()).isCloseTo(7.18, within(1e-9));
    }

    /** In the measured hour three nodes run, at 3.6 each, and the pods request 2.25 nodes. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a discount                           | 0 | 0   | 25 | 8.1 | 6.075
            a reserved node is left out          | 1 | 0   | 0  | 7.2 | 4.5
            more are reserved than run           | 5 | 0   | 0  | 0   | 0
            a plan covers one node at half price | 0 | 1.8 | 0  | 9   | 6.3
            a plan is paid though not used up    | 0 | 20  | 0  | 20  | 20
            only what is uncovered is discounted | 1 | 1.8 | 50 | 3.6 | 2.25
            """)
    void theCostIsWhatIsPaid(String name, int reserved, double commitment, double off, double cost, double bound) {
        List<String> small = List.of("small");
        Settings settings = groups(SMALL)
                .with(SavingOptions.RESERVATIONS, reserved == 0 ? List.of() : List.of(new Reservation(small, reserved)))
                .with(
                        SavingOptions.SAVINGS_PLANS,
                        commitment == 0 ? List.of() : List.of(new SavingsPlan(small, commitment, 50)))
                .with(SavingOptions.DISCOUNTS, List.of(new Discount(small, off)));
        Trace trace = new TestTrace().service("web", 3, size(3, 1), 0, 70).build();

        ReplayResult result = new Replay(ofMinutes(10), BOOT).run(settings, trace);

        assertThat(result.cost()).as(name).isCloseTo(cost, within(1e-9));
        assertThat(result.bound()).isCloseTo(bound, within(1e-9));
        assertThat(result.notices().stream().anyMatch(notice -> notice.contains(reserved + " reserved node")))
                .isEqualTo(reserved > 0);
    }

    @Test
    void aCommitmentIsPaidBeforeTheFirstNodeAndAfterTheLast() {
        Settings settings =
                groups(SMALL).with(SavingOptions.SAVINGS_PLANS, List.of(new SavingsPlan(List.of("small"), 0.9, 50)));
        Trace trace = new TestTrace()
                .daemon("logs", size(0.1, 0), 0, 120)
                .job("report", size(3, 1), 10, 30)
                .build();

        ReplayResult result = WHOLE.run(settings, trace);

        NodeLife node = result.nodes().get(0);
        double halfOfTheNode = 0.0005 * (node.endedAt() - node.orderedAt());
        assertThat(result.cost()).isCloseTo(2 * 0.9 + halfOfTheNode, within(1e-3));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"deletion costs empty the half-used node, true, 1", "without them both nodes stay half used, false, 0"})
    void whenAServiceScalesIn(String name, boolean deletionCosts, int freed) {
        // Left to itself, the ReplicaSet deletes from the node with the most replicas.
        Trace trace = new TestTrace()
                .service("web", 4, size(1, 1), 0, 60)
                .service("web", 2, size(1, 1), 10, 20)
                .build();

        ReplayResult result = new Replay(Duration.ZERO, BOOT, deletionCosts, 0).run(groups(SMALL), trace);

        assertThat(result.nodes())
                .as(name)
                .hasSize(2)
                .filteredOn(node -> node.endedAt() != null)
                .hasSize(freed);
        assertThat(result.evictions()).isZero();
    }

    @Test
    void aGroupStartsAtItsTargetSizeAndKeepsItsOwnOptions() {
        Map<String, Object> patient =
                with(with(SMALL, "targetSize", 1), "options", Map.of("scaleDownUnneededTime", "2h"));
        Map<String, Object> kept = with(group("kept", 4, 16, 1), "min", 1);
        Trace trace = new TestTrace().daemon("logs", size(0.1, 0), 0, 180).build();

        List<NodeLife> nodes = WHOLE.run(groups(patient, kept), trace).nodes();

        assertThat(nodes).extracting(NodeLife::orderedAt).containsExactly(0L, 0L);
        assertThat(nodes.get(0).endedAt()).isBetween(7200L, 7800L);
        assertThat(nodes.get(1).endedAt()).isNull();
    }

    @Test
    void theOrderOfTheRowsChangesNothing() {
        Trace trace = shop(45).build();
        List<Trace.Row> reversed = new ArrayList<>(trace.rows());
        Collections.reverse(reversed);

        assertThat(WHOLE.run(groups(SMALL), new Trace(reversed))).isEqualTo(WHOLE.run(groups(SMALL), trace));
    }

    @Test
    void aSteadyLoadSeesNoChurn() {
        Duration settling = ofHours(3);
        Settings settings = configured(
                Map.of("consolidation", true),
                List.of(
                        group("small", 4, 16, 0.192),
                        group("large", 16, 64, 0.768),
                        group("compute", 8, 16, 0.34),
                        group("memory", 8, 64, 0.504)));

        ReplayResult result =
                new Replay(settling, BOOT).run(settings, shop(21 * 60).build());

        assertThat(result.evictions()).isZero();
        assertThat(result.nodes())
                .allSatisfy(node -> assertThat(node.orderedAt()).isLessThan(settling.toSeconds()));
        assertThat(result.podMinutesPending()).isZero();
        assertThat(result.costOverBound()).isBetween(1.0, 1.1);
    }

    @Test
    void aScheduledGroupCostsLittleMoreThanItsWorkingHours() {
        // Second 0 is 08:00 on a Monday.
        Map<String, Object> nights = Map.of(
                "schedules",
                List.of(Map.of(
                        "nodeGroups", "small", "start", "0 20 * * MON-FRI", "end", "45 7 * * MON-FRI", "max", 0)));
        Trace trace = new TestTrace()
                .service("previews", 10, size(0.75, 2), 0, 25 * 60)
                .build();

        ReplayResult result = new Replay(ofMinutes(60), BOOT).run(configured(nights, List.of(SMALL)), trace);

        assertThat(result.cost() / (2 * 3.6 * 12)).isBetween(1.0, 1.05);
        assertThat(result.evictions()).isEqualTo(10);
    }

    /** Ten services that grow by half after 30 minutes, and then stay as they are. */
    private static TestTrace shop(long minutes) {
        record Service(String name, Size size, int growth) {}
        TestTrace trace = new TestTrace().daemon("agent", size(0.2, 0.5), 0, minutes);
        List.of(
                        new Service("front", size(0.5, 1), 15),
                        new Service("api", size(1, 2), 10),
                        new Service("search", size(2, 12), 3),
                        new Service("cart", size(0.25, 1), 8),
                        new Service("pay", size(1, 3), 4),
                        new Service("images", size(1.5, 2), 5),
                        new Service("cache", size(0.5, 6), 3),
                        new Service("advice", size(3, 10), 2),
                        new Service("mail", size(0.25, 0.5), 4),
                        new Service("stock", size(0.75, 3), 3))
                .forEach(service -> trace.service(service.name(), 2 * service.growth(), service.size(), 0, minutes)
                        .service(service.name(), service.growth(), service.size(), 30, minutes));
        return trace;
    }

    private static Map<String, Object> group(String name, int cores, int gibibytes, double hourlyPrice) {
        return Map.of(
                "name",
                name,
                "min",
                0,
                "max",
                100,
                "nodeSelector",
                Map.of("pool", name),
                "hourlyPrice",
                hourlyPrice,
                "template",
                Map.of("allocatable", Map.of("cpu", cores + "", "memory", gibibytes + "Gi")));
    }

    private static Map<String, Object> with(Map<String, Object> keys, String key, Object value) {
        Map<String, Object> more = new HashMap<>(keys);
        more.put(key, value);
        return more;
    }

    private static Settings groups(Object... groups) {
        return configured(Map.of(), List.of(groups));
    }

    private static Settings configured(Map<String, Object> options, List<?> groups) {
        return Settings.parse(with(options, "nodeGroups", groups));
    }
}
