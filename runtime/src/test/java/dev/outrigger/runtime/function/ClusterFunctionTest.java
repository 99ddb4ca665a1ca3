package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.State;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.MemoryDocuments;
import dev.outrigger.runtime.Setup;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.simulator.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterFunctionTest {
    private static final Deadline DEADLINE = () -> Duration.ofMinutes(2);

    private final Simulation world = new Simulation();
    private final MemoryDocuments documents = new MemoryDocuments();
    private final List<String> calls = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    private final List<Long> successes = new ArrayList<>();
    private String configuration = "scanInterval: 20s";
    private boolean metricsAreDown;

    private final ClusterFunction function = new ClusterFunction(new Host(
            new SetupSource() {
                @Override
                public String readEntry(Deadline deadline) {
                    return "act";
                }

                @Override
                public Mode follow(String entry) {
                    return Setup.parseMode(entry);
                }

                @Override
                public String readConfiguration(Deadline deadline) {
                    calls.add("configuration");
                    return configuration;
                }

                @Override
                public Settings parse(String text, Mode mode) {
                    return Configuration.parse("stored", text);
                }
            },
            (settings, deadline) -> new Adapters(
                    world.ports().cluster(),
                    world.ports().groups(),
                    world.ports().publisher()),
            documents,
            (level, message, fields) -> errors.addAll(level == Log.Level.ERROR ? List.of(message) : List.of()),
            this::emit,
            Measurements.Exporter.NONE,
            world.timeline().clock()));

    @Test
    void aWarmQuietTickReadsNoConfigurationAndWritesNothing() {
        givenAScanJustEnded();

        ClusterFunction.Ticked cold = function.tick("cold", DEADLINE);
        ClusterFunction.Ticked warm = function.tick("warm", DEADLINE);

        assertThat(warm).isEqualTo(cold).isEqualTo(new ClusterFunction.Ticked(false, false, Duration.ofSeconds(20)));
        assertThat(calls).containsExactly("configuration");
        assertThat(documents.writes()).isEqualTo(1);
        assertThat(successes).isEmpty();
    }

    @Test
    void aTickThatScansReadsTheConfigurationAsItIsThen() {
        givenAScanJustEnded();
        function.tick("quiet", DEADLINE);
        configuration = "scanInterval: 30s";
        world.pass(Duration.ofMinutes(1));

        assertThat(function.tick("due", DEADLINE))
                .isEqualTo(new ClusterFunction.Ticked(true, false, Duration.ofSeconds(30)));
        assertThat(successes).containsExactly(1L);
    }

    @Test
    void aManualInvocationScansEvenWhenNoScanIsDue() throws IOException {
        givenAScanJustEnded();

        assertThat(invoke(new Payload.RealScan()).path("mode").asText()).isEqualTo("act");
        assertThat(successes).containsExactly(1L);
    }

    @Test
    void pendingPodsTriggerAScanThatGrowsTheGroupAndKeepTheFunctionBusy() throws IOException {
        world.group("general", 0, 5).size("4", "16Gi").withNodes(1);
        givenAScanJustEnded();
        world.replicaSet("shop/web").requests("3", "1Gi").replicas(2);
        world.pass(Duration.ofSeconds(10));

        assertThat(invoke(new Payload.DryRun("")).at("/scaleUp/0/to").asInt()).isEqualTo(2);
        assertThat(invoke(new Payload.DryRun("maxNodesTotal: 1")).path("scaleUp"))
                .isEmpty();
        assertThat(function.tick("tick", DEADLINE))
                .isEqualTo(new ClusterFunction.Ticked(true, true, Duration.ofSeconds(20)));
        assertThat(world.ports().groups().read("general", DEADLINE).target()).isEqualTo(2);
    }

    @Test
    void aFailureIsLoggedCountedAndThrown() {
        configuration = "scanInterval: 20";

        assertThatThrownBy(() -> function.tick("tick", DEADLINE)).isInstanceOf(BadInputException.class);

        assertThat(errors).singleElement().asString().startsWith("stored:1: scanInterval: '20' has no unit");
        assertThat(successes).containsExactly(0L);
        assertThat(documents.writes()).isZero();
    }

    @Test
    void lostMetricsFailNoScan() {
        metricsAreDown = true;

        assertThat(function.tick("tick", DEADLINE).scanned()).isTrue();
        assertThat(errors).containsExactly("monitoring is down");
    }

    @Test
    void aDryRunChangesNothingEvenWhenItsSettingsAreWrong() throws IOException {
        assertThat(invoke(new Payload.DryRun("v: 4")).path("mode").asText()).isEqualTo("dryRun");
        assertThatThrownBy(() -> invoke(new Payload.DryRun("{\"expandr\": 1}")))
                .hasMessage("settings:1: expandr: unknown key; did you mean expander?");

        assertThat(documents.writes()).isZero();
        assertThat(successes).isEmpty();
    }

    @Test
    void aKeyThatHasNoEffectInAFunctionGetsOneNotice() throws IOException {
        configuration = "leaderElect: true";

        assertThat(invoke(new Payload.DryRun("")).path("notices").findValuesAsText("message"))
                .filteredOn(message -> message.startsWith("leaderElect has no effect here."))
                .hasSize(1);
    }

    @Test
    void theDoctorReportsEachFault() throws IOException {
        configuration = "scanInterval: 20";
        documents.replace(null, new byte[] {1}, DEADLINE);

        JsonNode reply = invoke(new Payload.Diagnosis());

        assertThat(reply.path("passed").asBoolean(true)).isFalse();
        assertThat(reply.findValuesAsText("name")).containsExactly("configuration", "state");
        assertThat(reply.at("/checks/1/detail").asText()).contains("is corrupt");
    }

    private void givenAScanJustEnded() {
        Instant now = world.timeline().now();
        new JsonStateStore(documents)
                .save(State.EMPTY.withCadence(new Cadence(now, now.plusSeconds(60), "", "", null)), null, DEADLINE);
    }

    private JsonNode invoke(Payload payload) throws IOException {
        return Json.MAPPER.readTree(function.invoke(payload, "manual", 1 << 20, DEADLINE));
    }

    private void emit(List<Metric.Value> values, Deadline unused) {
        if (metricsAreDown) {
            throw new ServiceException("monitoring is down");
        }
        values.stream()
                .filter(value -> value.metric() == Metric.SCAN_SUCCEEDED)
                .forEach(value -> successes.add(value.amount()));
    }
}
