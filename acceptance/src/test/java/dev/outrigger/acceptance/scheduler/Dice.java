package dev.outrigger.acceptance.scheduler;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded choices. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** Both ends included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    String oneOf(String... choices) {
        return oneOf(List.of(choices));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void maybe(int chance, Runnable action) {
        if (percent(chance)) {
            action.run();
        }
    }

    void times(int least, int most, Runnable action) {
        IntStream.range(0, between(least, most)).forEach(unused -> action.run());
    }
}
