package dev.outrigger.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StateTest {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");

    private final Removal unregistered = Removal.start("general", "i-a", null, DrainPolicy.MOVE_PODS_IN_BULK, NOW);

    @Test
    void aNodeThatRegistersLateTakesOverTheRemovalOfItsInstance() {
        State state = State.EMPTY
                .starting(Command.removing(CommandReason.NEVER_REGISTERED, unregistered))
                .starting(Command.removing(CommandReason.EMPTY, removal("a")));

        assertThat(state.commands()).containsExactly(Command.removing(CommandReason.EMPTY, removal("a")));
    }

    @Test
    void aPendingRemovalStartsInItsOwnCommandAndTakesOverLikewise() {
        State state = State.EMPTY
                .starting(Command.removing(CommandReason.NEVER_REGISTERED, unregistered))
                .starting(replacement("a", launch("small", 1)))
                .resuming(removal("a"));

        assertThat(state.removals()).containsExactly(removal("a"));
        assertThat(state.commands()).extracting(Command::reason).containsExactly(CommandReason.REPLACED);
    }

    @Test
    void theLaunchesOfOnePoolReachTheCloudAsOneResize() {
        State state = State.EMPTY
                .starting(replacement("a", launch("small", 1)))
                .starting(replacement("b", launch("small", 2)));

        assertThat(state.resizes()).containsExactly(new Resize("small", 4, 7, NOW, "", List.of(), List.of()));
    }

    @Test
    void aRefusedLaunchCallsOffOnlyTheRemovalsThatWaitedForIt() {
        State state = State.EMPTY
                .starting(replacement("a", launch("small", 1), launch("large", 1)))
                .starting(replacement("b", launch("large", 1)))
                .withoutRequests("small");

        assertThat(state.replacements()).flatExtracting(Command::nodes).containsExactly(new NodeRef("b", "b"));
        assertThat(state.resizes()).containsExactly(new Resize("large", 4, 6, NOW, "", List.of(), List.of()));
    }

    @Test
    void aConfirmedLaunchClosesItsCommandUnlessARemovalWaitsForIt() {
        State state = State.EMPTY
                .starting(Command.launching(CommandReason.SCALE_UP, launch("large", 1), NOW))
                .starting(replacement("a", launch("small", 1)))
                .withRequestTime("large", null)
                .withRequestTime("small", null);

        assertThat(state.resizes()).isEmpty();
        assertThat(state.commands()).extracting(Command::launchCounts).containsExactly(Map.of("small", 1));
    }

    private static Command replacement(String node, Launch... launches) {
        return new Command(
                CommandReason.REPLACED,
                NOW,
                List.of(launches),
                List.of(removal(node).pendingUntil(NOW)),
                0.1);
    }

    private static Launch launch(String pool, int count) {
        return new Launch(pool, count, "", List.of(), new Launch.Request(4, NOW));
    }

    private static Removal removal(String node) {
        return Removal.start("general", "i-" + node, new NodeRef(node, node), DrainPolicy.MOVE_PODS, NOW);
    }
}
