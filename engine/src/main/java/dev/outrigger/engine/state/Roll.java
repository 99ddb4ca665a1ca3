package dev.outrigger.engine.state;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The progress of replacing a pool's drifted, expired and faulty nodes, and those that expect an interruption. A new template version starts a new roll.
 *
 * @param activeAt when it last had a node to replace
 * @param replaced how many nodes it has removed
 * @param readyBefore for each controller whose pods it has moved, and that has yet to recover, how many of its pods were ready before
 * @param movedAt when its latest drain began
 * @param wavesInVain how many waves in a row launched nodes and then drained none
 * @param halt after new nodes that did not work
 * @param failingNode the new node on which pods were not ready, if that is the halt's cause
 */
public record Roll(
        String templateVersion,
        Instant since,
        Instant activeAt,
        int replaced,
        Map<String, Integer> readyBefore,
        Instant movedAt,
        int wavesInVain,
        @Nullable Backoff halt,
        @Nullable NodeRef failingNode) {
    /** Each attempt with a bad image buys an instance, so the waits are 3 hours, then a day, and then 8 days each. */
    private static final Duration FIRST_HALT = Duration.ofHours(3);

    private static final int HALT_FACTOR = 8;

    /** Keeps the state small. */
    private static final int MOST_CONTROLLERS = 2000;

    public static Roll start(String templateVersion, Instant now) {
        return new Roll(templateVersion, now, now, 0, Map.of(), now, 0, null, null);
    }

    public Roll activeAt(Instant now) {
        return new Roll(templateVersion, since, now, replaced, readyBefore, movedAt, wavesInVain, halt, failingNode);
    }

    public Roll afterReplacing() {
        return new Roll(
                templateVersion, since, activeAt, replaced + 1, readyBefore, movedAt, wavesInVain, halt, failingNode);
    }

    /** Notes that a drain begins, with the ready counts of the controllers whose pods it moves. */
    public Roll moving(Map<String, Integer> ready, Instant now) {
        Map<String, Integer> all = new TreeMap<>(readyBefore);
        ready.entrySet().stream()
                .limit(Math.max(0, MOST_CONTROLLERS - all.size()))
                .forEach(count -> all.merge(count.getKey(), count.getValue(), Math::max));
        return new Roll(templateVersion, since, activeAt, replaced, all, now, 0, halt, failingNode);
    }

    /** Whether controllers that have recovered should make room for others. */
    public boolean watchesMany() {
        return readyBefore.size() > MOST_CONTROLLERS / 2;
    }

    public Roll stillWatching(Predicate<String> controller) {
        Map<String, Integer> kept = new TreeMap<>(readyBefore);
        kept.keySet().removeIf(controller.negate());
        return new Roll(templateVersion, since, activeAt, replaced, kept, movedAt, wavesInVain, halt, failingNode);
    }

    public Roll afterWaveInVain() {
        return new Roll(
                templateVersion, since, activeAt, replaced, readyBefore, movedAt, wavesInVain + 1, halt, failingNode);
    }

    public Roll halted(Instant now, String why, @Nullable NodeRef node) {
        int failures = halt == null ? 1 : halt.failures() + 1;
        Duration length = FIRST_HALT.multipliedBy((long) Math.pow(HALT_FACTOR, Math.min(2, failures - 1)));
        return new Roll(
                templateVersion,
                since,
                activeAt,
                replaced,
                readyBefore,
                movedAt,
                0,
                new Backoff(failures, now, now.plus(length), Action.shorten(why)),
                node);
    }

    public boolean isHaltedAt(Instant now) {
        return halt != null && halt.isRunningAt(now);
    }

    public Roll resumed() {
        return new Roll(templateVersion, since, activeAt, replaced, readyBefore, movedAt, wavesInVain, null, null);
    }
}
