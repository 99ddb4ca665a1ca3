package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.simulator.Simulation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Doing nothing never looks healthy. */
class PauseTest extends SimulatedFunction {

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource({
        "setting, true, all scaling",
        "setting, scale-up, scale-up",
        "setting, Scale-Down, scale-down",
        "annotation, yes, all scaling",
        "annotation, scale-up, scale-up",
        "annotation, scale-down, scale-down",
        "annotation, scaledown, all scaling"
    })
    void aPauseShowsInDoctorTheStateAndTheMetrics(String by, String value, String what) {
        pause(by, value);
        scan();

        assertThat(metrics).containsEntry(Metric.HALTED, 1L);
        assertThat(state().cadence().halted()).startsWith(what + " is paused");
        JsonNode doctor = invoke(new Payload.Diagnosis());
        assertThat(doctor.path("passed").asBoolean()).isFalse();
        assertThat(doctor.findValuesAsText("detail")).anyMatch(detail -> detail.startsWith(what + " is paused"));
    }

    @Test
    void allThatEndsWithThePause() {
        pause("setting", "true");
        scan();
        pause("setting", "false");
        scan();

        assertThat(metrics).containsEntry(Metric.HALTED, 0L);
        assertThat(state().cadence().halted()).isNull();
        assertThat(invoke(new Payload.Diagnosis()).path("passed").asBoolean()).isTrue();
    }

    @Test
    void havingNoGroupShowsInTheSameWays() {
        configuration = "{provider: aws, clusterName: prod}";
        groups = new Simulation().ports().groups();
        mode = "observe";

        assertThat(scan().path("notices").findValuesAsText("code")).contains("NoGroups");
        assertThat(metrics).containsEntry(Metric.HALTED, 1L);
        assertThat(state().cadence().halted()).contains("no node group or node pool");
        assertThat(invoke(new Payload.Diagnosis()).path("passed").asBoolean()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"setting", "annotation"})
    void aDryRunPreviewsTheEndOfAPause(String by) {
        pause(by, "true");
        givenPodsThatNeedTwoMoreNodes();

        assertThat(invoke(new Payload.DryRun("")).path("scaleUp")).isEmpty();
        assertThat(invoke(new Payload.DryRun("", true, false))
                        .at("/scaleUp/0/to")
                        .asInt())
                .isEqualTo(4);
        assertThat(general.target()).isEqualTo(2);
    }

    @Test
    void pausingScaleDownAbortsADrainAndStillAddsNodes() {
        givenADrainUnderWay();
        pause("annotation", "scale-down");
        givenPodsThatNeedTwoMoreNodes();
        run(1);

        assertThat(markedNodes()).isEmpty();
        assertThat(general.target()).isGreaterThan(2);
    }

    @Test
    void pausingScaleUpLetsADrainFinish() {
        givenADrainUnderWay();
        pause("annotation", "scale-up");
        run(5);

        assertThat(general.target()).isEqualTo(1);
    }

    private void pause(String by, String value) {
        if (by.equals("setting")) {
            configuration = "paused: " + value;
        } else {
            world.cluster().add(new Namespace("kube-system", "", Labels.NONE, Labels.of(Annotations.PAUSED, value)));
        }
    }
}
