package dev.outrigger.cli.replay;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.simulator.replay.Trace;
import java.util.List;
import java.util.Locale;

/** Refuses a trace that would take hours to replay. */
final class TraceLimits {
    static final int MAX_ROWS = 500_000;
    private static final int MAX_PODS_AT_ONCE = 20_000;

    private TraceLimits() {}

    static void checkRows(String name, int rows) {
        if (rows > MAX_ROWS) {
            throw new BadInputException(
                    String.format(Locale.ROOT, "%s: the trace has more than the limit of %,d rows", name, MAX_ROWS));
        }
    }

    static void check(String name, List<Trace.Row> rows) {
        checkRows(name, rows.size());
        long[] starts = rows.stream().mapToLong(Trace.Row::start).sorted().toArray();
        long[] ends = rows.stream().mapToLong(Trace.Row::end).sorted().toArray();
        for (int index = MAX_PODS_AT_ONCE; index < starts.length; index++) {
            if (ends[index - MAX_PODS_AT_ONCE] > starts[index]) {
                throw new BadInputException(String.format(
                        Locale.ROOT,
                        "%s: at second %d the trace has more than the limit of %,d pods at once",
                        name,
                        starts[index],
                        MAX_PODS_AT_ONCE));
            }
        }
    }
}
