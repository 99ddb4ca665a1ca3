package dev.outrigger.simulator.replay;

import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A recorded load: when each pod was wanted, and what it requested. The rows may be in any order. {@code start} is the time of second 0, which schedules go by. */
public record Trace(List<Row> rows, Instant start) {
    public enum Kind {
        /** A replica of a Deployment. */
        SERVICE,
        /** A pod that must not be evicted. */
        JOB,
        /** A DaemonSet. */
        DAEMON
    }

    /** A pod's requests. Zero means that it states none. */
    public record Size(long millicores, long memoryBytes, long gpus) {}

    /** One pod, wanted from second {@code start} until second {@code end}. */
    public record Row(String workload, Kind kind, long start, long end, Size size) {}

    public Trace {
        rows = List.copyOf(rows);
    }

    public Trace(List<Row> rows) {
        this(rows, Timeline.START);
    }

    /** The time from second 0 to the last end. */
    public Duration length() {
        return Duration.ofSeconds(rows.stream().mapToLong(Row::end).max().orElse(0));
    }
}
