package dev.outrigger.simulator.replay;

import dev.outrigger.simulator.replay.Trace.Kind;
import dev.outrigger.simulator.replay.Trace.Row;
import dev.outrigger.simulator.replay.Trace.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Builds a trace, with times in minutes. */
final class TestTrace {
    private final List<Row> rows = new ArrayList<>();

    static Size size(double cores, double gibibytes) {
        return new Size(Math.round(cores * 1000), Math.round(gibibytes * (1 << 30)), 0);
    }

    TestTrace service(String name, int replicas, Size size, long from, long until) {
        rows.addAll(Collections.nCopies(replicas, new Row(name, Kind.SERVICE, 60 * from, 60 * until, size)));
        return this;
    }

    TestTrace job(String name, Size size, long from, long until) {
        rows.add(new Row(name, Kind.JOB, 60 * from, 60 * until, size));
        return this;
    }

    TestTrace daemon(String name, Size size, long from, long until) {
        rows.add(new Row(name, Kind.DAEMON, 60 * from, 60 * until, size));
        return this;
    }

    Trace build() {
        return new Trace(rows);
    }
}
