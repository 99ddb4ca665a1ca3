package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.Interruption.Kind;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.runtime.JsonStateStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An invocation by the cloud's interruption events. */
class InterruptTest extends SimulatedFunction {
    private Interruption warning;

    @BeforeEach
    void givenTwoFullNodes() {
        world.place(
                world.replicaSet("shop/web").requests("3", "1Gi").stopsIn(Duration.ofSeconds(25)),
                "general-1",
                "general-2");
        run(1);
        warning = about("general-1", Kind.RECLAIMED);
        logged.clear();
    }

    @Test
    void aWarningOrdersTheSuccessorAndStartsTheDrainAtOnce() {
        assertThat(deliver(warning)).isTrue();

        assertThat(events()).containsSubsequence("interruption", "drainStarted").contains("grew");
        assertThat(state().interruptions()).containsExactly(warning);
        assertThat(metrics)
                .containsEntry(Metric.DUE_NODES, 1L)
                .containsEntry(Metric.UNNEEDED_NODES, 0L)
                .containsEntry(Metric.PENDING_PODS, 0L);
    }

    @Test
    void aRepeatDoesNothing() {
        deliver(warning);

        assertDropped(warning);
    }

    @Test
    void anotherClustersInstanceDoesNothing() {
        assertDropped(new Interruption("i-elsewhere", Kind.RECLAIMED, warning.noticed(), warning.deadline()));
    }

    @Test
    void aWarningThatComesLongAfterItsDeadlineDoesNothing() {
        run(15);

        assertDropped(warning);
    }

    @Test
    void outriggersOwnTerminationDoesNothing() {
        configuration = "maxNodeAge: 1h";
        world.pass(Duration.ofHours(1));
        until(() -> state().removals().stream().anyMatch(Removal::hasCalledCloud));
        Removal removal = state().removals().get(0);
        assertThat(world.cluster().node(removal.subject())).isPresent();

        assertDropped(about(removal.subject(), Kind.STOPPED));
    }

    @Test
    void aRebalanceRecommendationCountsOnlyWithItsOption() {
        Interruption recommendation = about("general-1", Kind.REBALANCE);
        assertDropped(recommendation);

        configuration = "replaceOnRebalanceRecommendation: true";
        assertThat(deliver(recommendation)).isTrue();
        assertThat(state().interruptions()).containsExactly(recommendation);
    }

    @Test
    void anObserverSaysWhatItWouldDoAndTouchesNoNode() {
        mode = "observe";
        run(1);

        assertThat(deliver(warning)).isTrue();

        assertThat(events()).contains("wouldResize", "wouldRemove").doesNotContain("grew", "drainStarted");
        assertThat(markedNodes()).isEmpty();
    }

    @Test
    void aLeaseThatStaysHeldHasTheEventDeliveredAgain() {
        setLease(new Lease("other", warning.deadline()));

        assertThat(start().interrupt(List.of(warning), "event", () -> Duration.ofMillis(200)))
                .isFalse();
        assertThat(state().interruptions()).isEmpty();

        setLease(null);
        assertThat(deliver(warning)).isTrue();
        assertThat(isDraining()).isTrue();
    }

    @Test
    void aLeaseThatIsReleasedMeanwhileIsWaitedFor() {
        setLease(new Lease("other", warning.deadline()));
        AtomicInteger looks = new AtomicInteger();
        // The holder finishes after the function has found the lease held once.
        DocumentStore store = new DocumentStore() {
            @Override
            public Optional<Document> read(Deadline deadline) {
                if (events().contains("interruption") && looks.incrementAndGet() == 2) {
                    setLease(null);
                }
                return documents.read(deadline);
            }

            @Override
            public Optional<String> replace(String expected, byte[] bytes, Deadline deadline) {
                return documents.replace(expected, bytes, deadline);
            }

            @Override
            public HistoryStore history() {
                return documents.history();
            }

            @Override
            public String location() {
                return documents.location();
            }
        };

        assertThat(start(store).interrupt(List.of(warning), "event", DEADLINE)).isTrue();
        assertThat(isDraining()).isTrue();
    }

    private void assertDropped(Interruption event) {
        int writes = documents.writes();
        logged.clear();

        assertThat(deliver(event)).isTrue();
        assertThat(documents.writes()).isEqualTo(writes);
        assertThat(logged).isEmpty();
    }

    private boolean deliver(Interruption event) {
        return start().interrupt(List.of(event), "event", DEADLINE);
    }

    private Interruption about(String node, Kind kind) {
        Instant now = world.timeline().now();
        String providerId = world.cluster().node(node).orElseThrow().view().providerId();
        return new Interruption(Instance.lastSegment(providerId), kind, now, now.plusSeconds(120));
    }

    private void setLease(Lease lease) {
        JsonStateStore store = new JsonStateStore(documents);
        assertThat(store.save(state().withLease(lease), store.load(DEADLINE).version(), DEADLINE))
                .isPresent();
    }

    private List<Object> events() {
        return logged.stream().map(line -> line.get("event")).toList();
    }
}
