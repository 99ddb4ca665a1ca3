package dev.outrigger.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Timers;
import dev.outrigger.simulator.ScanCompleted;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Upgrades in the middle of each operation. The documents in {@code state/b2a030d} are what commit b2a030d, which
 * stores format 1, wrote in its own simulator under the same scenarios. Each test runs its scenario to the moment of
 * that write, replaces the stored state with the document, and lets the current code finish the operation.
 *
 * <p>A change to a scenario's set-up invalidates its document, because node UIDs and times follow from the set-up.
 */
class Format1UpgradeTest {
    private static final Deadline DEADLINE = () -> ofMinutes(1);
    private static final String SPARE = "general-2";

    private final Simulation simulation = new Simulation();
    private final TestGroup general = simulation.group("general", 0, 10);
    private final MemoryDocuments documents = new MemoryDocuments();
    private final JsonStateStore store = new JsonStateStore(documents);
    /** Every write that reached the cluster or the cloud, before and after the upgrade. */
    private final List<Call> calls = new ArrayList<>();

    private boolean upgraded;

    @BeforeEach
    void useTheJsonStoreAndRecordCalls() {
        simulation.wrapPorts(ports -> new Ports(ports.cluster(), ports.groups(), store, ports.publisher()));
        intercept(call -> {
            if (call.kind().acts()) {
                calls.add(call);
            }
            return call.send();
        });
    }

    @Test
    void aScaleUpThatTheCloudDoesNotShowYetIsNotRepeated() throws IOException {
        general.withNodes(1);
        TestWorkload web =
                simulation.replicaSet("shop/web").requests("3", "1Gi").replicas(3);
        runUntilTimeoutOf(Call.Kind.RESIZE);

        assertThat(upgradeFrom("scale-up").resizes()).hasSize(1);
        assertThat(general.target()).isEqualTo(1);
        assertNothingIsLeftOpen();

        assertThat(subjectsOf(Call.Kind.RESIZE)).containsExactly("general");
        assertThat(general.nodes()).hasSize(3);
        assertThat(subjectsOf(Call.Kind.TERMINATE)).isEmpty();
        assertThat(web.readyPods()).isEqualTo(3);
    }

    @Test
    void aDrainEvictsOnlyItsRemainingPod() throws IOException {
        TestWorkload web = givenTwoPodsOnASpareNode();
        intercept(Interceptor.on(
                Call.Kind.EVICT,
                call -> call.subject().equals("shop/web-2") && !upgraded ? call.throttled() : call.send()));
        until(() -> !subjectsOf(Call.Kind.EVICT).isEmpty());

        assertThat(upgradeFrom("drain").removals()).extracting(Removal::phase).containsExactly(Removal.Phase.DRAINING);
        assertThat(subjectsOf(Call.Kind.EVICT)).containsExactly("shop/web-1");
        assertThat(until(() -> general.target() == 1)).isLessThan(ofMinutes(1));

        assertTheSpareNodeIsRemovedOnce(web);
    }

    @Test
    void aTerminationThatTimedOutIsNotSentAgain() throws IOException {
        TestWorkload web = givenTwoPodsOnASpareNode();
        runUntilTimeoutOf(Call.Kind.TERMINATE);

        assertThat(upgradeFrom("termination-timed-out").removals())
                .extracting(Removal::phase)
                .containsExactly(Removal.Phase.TERMINATING);

        assertTheSpareNodeIsRemovedOnce(web);
    }

    @Test
    void anAcceptedTerminationIsFollowedToItsEnd() throws IOException {
        TestWorkload web = givenTwoPodsOnASpareNode();
        until(() -> general.target() == 1);

        assertThat(upgradeFrom("termination-accepted").removals())
                .extracting(Removal::phase)
                .containsExactly(Removal.Phase.SHUTTING_DOWN);

        assertTheSpareNodeIsRemovedOnce(web);
    }

    @Test
    void aReplacementWaitsForTheNodeThatItRequested() throws IOException {
        TestWorkload web = givenAnOversizedNode();
        until(() -> general.target() == 1);

        assertThat(upgradeFrom("replacement-requested").replacements()).hasSize(1);

        assertTheOversizedNodeIsReplacedOnce(web);
    }

    @Test
    void aReplacementWaitsForItsRegisteredNodeToBeReady() throws IOException {
        TestWorkload web = givenAnOversizedNode();
        until(() -> !general.nodes().isEmpty());

        assertThat(upgradeFrom("replacement-registered").replacements()).hasSize(1);

        assertTheOversizedNodeIsReplacedOnce(web);
    }

    @Test
    void anUnneededTimerKeepsRunning() throws IOException {
        TestWorkload web = givenTwoPodsOnASpareNode();
        simulation.run(ofMinutes(8));
        simulation.scan();

        upgradeFrom("unneeded");

        assertThat(until(() -> isDraining(SPARE))).isBetween(ofSeconds(110), ofMinutes(2));
        assertTheSpareNodeIsRemovedOnce(web);
    }

    private TestWorkload givenTwoPodsOnASpareNode() {
        general.withNodes(2);
        simulation.place(
                simulation
                        .replicaSet("shop/anchor")
                        .requests("2100m", "1Gi")
                        .annotated(Annotations.SAFE_TO_EVICT, "false"),
                "general-1");
        return simulation.place(
                simulation.replicaSet("shop/web").requests("300m", "1Gi").stopsIn(ofSeconds(25)), SPARE, SPARE);
    }

    /** Enables consolidation, the only setting that any of these tests changes. */
    private TestWorkload givenAnOversizedNode() {
        general.priced(0.1);
        simulation.group("large", 0, 3).size("16", "64Gi").priced(0.4).withNodes(1);
        simulation.set(SavingOptions.CONSOLIDATION, "true");
        return simulation.place(simulation.replicaSet("shop/web").requests("3", "1Gi"), "large-1");
    }

    /** Runs until the first call of this kind times out. The cloud applies it 15 seconds later, after the next scan. */
    private void runUntilTimeoutOf(Call.Kind kind) {
        List<Call> timedOut = new ArrayList<>();
        intercept(Interceptor.once(kind, call -> {
            timedOut.add(call);
            simulation.timeline().after(ofSeconds(15), call::send);
            return call.timedOut();
        }));
        until(() -> !timedOut.isEmpty());
    }

    /** Replaces the stored state with a format 1 document, and returns that document as the current code reads it. */
    private State upgradeFrom(String name) throws IOException {
        State current = state();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (InputStream resource = getClass().getResourceAsStream("/state/b2a030d/" + name + ".json");
                OutputStream gzip = new GZIPOutputStream(packed)) {
            // The simulator of b2a030d left the group's name out of instance IDs.
            gzip.write(new String(resource.readAllBytes(), UTF_8)
                    .replace("\"instanceId\":\"i-", "\"instanceId\":\"i-general-")
                    .getBytes(UTF_8));
        }
        documents.replace(documents.read(DEADLINE).orElseThrow().version(), packed.toByteArray(), DEADLINE);
        upgraded = true;

        State migrated = state();
        assertThat(migrated.cadence().lastScan())
                .as("the time of the document")
                .isEqualTo(simulation.timeline().now());
        assertThat(migrated.cadence().clusterVersion())
                .isEqualTo(current.cadence().clusterVersion());
        assertThat(migrated.timers())
                .as("the settings digest and the back-offs")
                .returns(current.timers().settingsDigest(), Timers::settingsDigest)
                .returns(current.timers().failedDrains(), Timers::failedDrains);
        assertThat(migrated.timers().unneeded())
                .as("timer keys and start times")
                .containsAllEntriesOf(current.timers().unneeded());
        if (current.timers().waste() != null && !migrated.timers().unneeded().isEmpty()) {
            assertThat(migrated.timers().waste().nodes())
                    .as("the keys of replacement timers")
                    .containsOnlyKeys(current.timers().waste().nodes().keySet());
        }
        return migrated;
    }

    private void assertTheSpareNodeIsRemovedOnce(TestWorkload web) {
        assertNothingIsLeftOpen();
        assertThat(subjectsOf(Call.Kind.EVICT)).containsExactly("shop/web-1", "shop/web-2");
        assertThat(subjectsOf(Call.Kind.RESIZE)).isEmpty();
        assertOnlyTerminated(SPARE);
        assertThat(general.target()).isEqualTo(1);
        assertThat(web.readyPods()).isEqualTo(2);
    }

    private void assertTheOversizedNodeIsReplacedOnce(TestWorkload web) {
        assertThat(isDraining("large-1")).isFalse();
        assertThat(until(() -> isDraining("large-1"))).isLessThan(ofMinutes(3));
        assertThat(general.nodes()).singleElement().matches(node -> node.view().ready());

        assertNothingIsLeftOpen();
        assertThat(subjectsOf(Call.Kind.RESIZE)).containsExactly("general");
        assertThat(subjectsOf(Call.Kind.EVICT)).containsExactly("shop/web-1");
        assertOnlyTerminated("large-1");
        assertThat(general.target()).isEqualTo(1);
        assertThat(web.readyPods()).isEqualTo(1);
    }

    private void assertOnlyTerminated(String node) {
        assertThat(subjectsOf(Call.Kind.TERMINATE)).hasSize(1);
        assertThat(simulation.timeline().events(CloudEvent.Terminating.class))
                .extracting(event -> event.instance().node().orElseThrow().name())
                .containsExactly(node);
        assertThat(simulation.cluster().node(node)).isEmpty();
        assertThat(actions())
                .filteredOn(action -> action.kind() == Action.Kind.REMOVED)
                .extracting(Action::subject)
                .containsExactly(node);
    }

    /** Runs for longer than any default timeout of an operation, and checks that all of them completed. */
    private void assertNothingIsLeftOpen() {
        simulation.run(ofMinutes(60));
        assertThat(state().commands()).as(simulation.timeline()::trace).isEmpty();
        assertThat(state().timers().failedDrains()).isEmpty();
        assertThat(actions())
                .extracting(Action::kind)
                .doesNotContain(Action.Kind.REMOVAL_ABANDONED, Action.Kind.CAPACITY_CANCELLED);
        assertThat(simulation.cluster().nodes()).allSatisfy(node -> {
            assertThat(node.view().taints()).isEmpty();
            assertThat(node.view().annotations().has(Annotations.MARK)).isFalse();
            assertThat(node.view().labels().has(WellKnownLabels.EXCLUDE_FROM_LOAD_BALANCERS))
                    .isFalse();
        });
    }

    private Duration until(BooleanSupplier condition) {
        return simulation
                .runUntil(condition, ofMinutes(60))
                .orElseThrow(() -> new AssertionError(
                        "it never happened:\n" + simulation.timeline().trace()));
    }

    private void intercept(Interceptor interceptor) {
        simulation.wrapPorts(interceptor::around);
    }

    private State state() {
        return store.load(DEADLINE).state();
    }

    private boolean isDraining(String node) {
        return simulation.cluster().node(node).orElseThrow().view().hasTaint(WellKnownTaints.TO_BE_DELETED);
    }

    private List<String> subjectsOf(Call.Kind kind) {
        return calls.stream().filter(call -> call.is(kind)).map(Call::subject).toList();
    }

    private List<Action> actions() {
        return simulation.timeline().events(ScanCompleted.class).stream()
                .flatMap(completed -> completed.scan().actions().stream())
                .toList();
    }
}
