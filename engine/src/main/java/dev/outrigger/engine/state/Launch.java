package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The new nodes that a {@link Command} needs from one pool.
 *
 * @param count negative to cancel capacity that the cloud has not filled
 * @param why a phrase for reports
 * @param pods the pods that the nodes are for
 * @param request null once the cloud has shown the change, or has had enough time to
 */
public record Launch(
        String pool,
        int count,
        String why,
        List<PodCount> pods,
        @Nullable Request request) {
    /**
     * The call to the cloud. It is stored before it is made, so that no later scan repeats it.
     *
     * @param fromTarget the call is made only while the group still has this target
     * @param zones the zone of each instance, in launch order; null if the cloud chooses
     */
    public record Request(
            int fromTarget, Instant at, @Nullable List<String> zones) {
        public Request(int fromTarget, Instant at) {
            this(fromTarget, at, null);
        }

        Request madeAt(Instant time) {
            return new Request(fromTarget, time, zones);
        }
    }

    /** The same launch, with a zone for each of its instances. */
    public Launch inZones(List<String> zones) {
        Request open = Objects.requireNonNull(request);
        return withRequest(new Request(open.fromTarget(), open.at(), zones));
    }

    Launch withRequest(@Nullable Request value) {
        return new Launch(pool, count, why, pods, value);
    }

    boolean isRequestedFrom(String name) {
        return request != null && pool.equals(name);
    }
}
