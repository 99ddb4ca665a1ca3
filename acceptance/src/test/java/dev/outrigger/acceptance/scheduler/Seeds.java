package dev.outrigger.acceptance.scheduler;

import java.util.stream.LongStream;

/** The seeds of a run: a few by default, or {@code -Dscheduler.seeds=FIRST-LAST}. */
final class Seeds {
    private Seeds() {}

    static LongStream orFirst(int quick) {
        String[] range = System.getProperty("scheduler.seeds", "1-" + quick).split("-", -1);
        return LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]));
    }
}
