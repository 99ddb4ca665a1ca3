package dev.outrigger.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.state.Action;
import dev.outrigger.simulator.ScanCompleted;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Half a pause, in every world of the fault simulation. */
class PartialPauseTest {
    private static final int SEEDS = 25;

    @ParameterizedTest
    @EnumSource
    void withScaleDownPausedNodesAreAddedAndNoneIsTouched(World world) {
        assertThat(actionsUnder(Pause.SCALE_DOWN, world))
                .extracting(Action::kind)
                .contains(Action.Kind.GREW)
                .isSubsetOf(
                        Action.Kind.GREW,
                        Action.Kind.GROWTH_FAILED,
                        Action.Kind.CAPACITY_CANCELLED,
                        Action.Kind.POSTPONED);
    }

    @ParameterizedTest
    @EnumSource
    void withScaleUpPausedNodesAreRemovedAndNoneIsAdded(World world) {
        assertThat(actionsUnder(Pause.SCALE_UP, world))
                .filteredOn(action -> !action.message().contains("to match the instances"))
                .extracting(Action::kind)
                .contains(Action.Kind.TERMINATED)
                .doesNotContain(Action.Kind.GREW, Action.Kind.GROWTH_FAILED);
    }

    private static List<Action> actionsUnder(Pause pause, World world) {
        List<Action> actions = new ArrayList<>();
        for (long seed = 1; seed <= SEEDS; seed++) {
            FaultRun run = FaultRun.underFaults(
                    seed, world, settings -> settings.with(GeneralOptions.PAUSED, pause), event -> {
                        if (event instanceof ScanCompleted completed) {
                            actions.addAll(completed.scan().actions());
                        }
                    });
            assertThat(run.violation()).as(run.report()).isEmpty();
        }
        return actions;
    }
}
