package dev.outrigger.simulator.replay;

import dev.outrigger.simulator.time.Timeline;
import java.time.Instant;

/** A level that changes in steps, and its mean over virtual time. */
final class Gauge {
    private final Timeline timeline;
    private Instant taken;
    private Instant changed;
    private double level;
    private double area;

    Gauge(Timeline timeline) {
        this.timeline = timeline;
        this.taken = timeline.now();
        this.changed = taken;
    }

    double level() {
        return level;
    }

    void add(double change) {
        set(level + change);
    }

    void set(double next) {
        area += level * timeline.since(changed).toMillis();
        changed = timeline.now();
        level = next;
    }

    /** The mean since the last call, which must have been earlier than now. */
    double takeMean() {
        set(level);
        double mean = area / timeline.since(taken).toMillis();
        area = 0;
        taken = timeline.now();
        return mean;
    }
}
