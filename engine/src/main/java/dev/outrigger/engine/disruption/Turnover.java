package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.LoadChecksum;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Whether pods come and go, and for how long they have not. */
public final class Turnover {
    /** With no turnover for this long, steering can empty no node, so its marks come off. */
    private static final Duration QUIET_AFTER = Duration.ofMinutes(30);

    private final LoadChecksum load;
    private final Instant now;

    Turnover(ClusterState cluster) {
        now = cluster.now();
        long checksum = 0;
        for (Pod pod : cluster.objects().pods()) {
            if (!pod.belongsToNode() && !pod.isFinished() && !pod.isTerminating()) {
                String owner =
                        pod.controller() == null ? pod.name() : pod.controller().name();
                // The square keeps the sum from staying the same when one pod comes as another goes.
                long hash = Objects.hash(owner, pod.shape().requests()) % 1_000_003;
                checksum += hash * hash;
            }
        }
        LoadChecksum before = cluster.stored().timers().load();
        if (before == null || before.since().isAfter(now.plus(Cadence.CLOCK_SKEW))) {
            load = new LoadChecksum(checksum, now, false);
        } else if (checksum != before.checksum()) {
            load = new LoadChecksum(checksum, now, true);
        } else {
            load = cluster.stored().cadence().scannedRecently(now, cluster.settings())
                    ? before
                    : new LoadChecksum(checksum, now, false);
        }
    }

    public boolean isRecent() {
        return load.changed() && steadyFor().compareTo(QUIET_AFTER) < 0;
    }

    public Duration steadyFor() {
        return now.isBefore(load.since()) ? Duration.ZERO : Duration.between(load.since(), now);
    }

    public LoadChecksum toStore() {
        return load;
    }
}
