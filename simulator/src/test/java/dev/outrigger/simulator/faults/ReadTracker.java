package dev.outrigger.simulator.faults;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.RecordingTimeline;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Records what one invocation read and when, which determines the races that can excuse its writes. */
final class ReadTracker implements Interceptor {
    /** A write in flight. {@code reads} holds the timeline position of each consistent read that preceded it. */
    record Write(ReadTracker by, Call call, Instant issued, Map<String, Integer> reads) {
        /** The events since the given read. Empty if there was no such read, so a write without one has no excuse. */
        <T extends Event> Stream<T> since(Call.Kind read, String subject, Class<T> kind) {
            Integer position = reads.get(read + subject);
            return position == null ? Stream.empty() : by.events(position, kind);
        }
    }

    final Invocation invocation;

    /** The cluster that the scan read. It may be unaware of events from {@link #viewPosition} on. */
    Cluster view = Cluster.of(List.of());

    GroupListing listing = GroupListing.of(List.of());
    Instant viewedAt = Instant.EPOCH;
    int viewPosition;
    int listingPosition;

    /** The state that the invocation last wrote. */
    State stored = State.EMPTY;

    State loaded = State.EMPTY;

    private List<Command> started = List.of();

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final Interceptor transport;
    private final int start;
    private final Map<String, Integer> reads = new HashMap<>();

    ReadTracker(Simulation simulation, InvariantChecker checker, Invocation invocation, Interceptor transport) {
        this.simulation = simulation;
        this.checker = checker;
        this.invocation = invocation;
        this.transport = transport;
        this.start = position();
    }

    @Override
    public Object intercept(Call call) {
        if (call.kind().writes()) {
            Write write = new Write(this, call, simulation.timeline().now(), Map.copyOf(reads));
            if (call.is(Call.Kind.SAVE)) {
                stored = call.argument(State.class);
                if (started.isEmpty()) {
                    started = stored.replacements().stream()
                            .filter(open -> loaded.replacements().stream()
                                    .noneMatch(old -> old.since().equals(open.since())))
                            .toList();
                }
            } else if (call.is(Call.Kind.RESIZE) || call.is(Call.Kind.LAUNCH_IN_ZONE) || call.is(Call.Kind.TERMINATE)) {
                reads.remove(Call.Kind.READ_GROUP + call.subject());
            }
            return transport.intercept(new Call(
                    call.kind(),
                    call.arguments(),
                    sent -> checker.check(write, () -> call.service().apply(sent))));
        }
        String key = call.kind() + call.subject();
        int mayLagFrom = call.is(Call.Kind.READ_CLUSTER) || call.is(Call.Kind.LIST_GROUPS)
                ? positionAgo(StaleReads.LONGEST_LAG)
                : 0;
        Instant asked = simulation.timeline().now();
        reads.remove(key);
        Object response = transport.intercept(new Call(call.kind(), call.arguments(), sent -> {
            reads.put(key, position());
            return call.service().apply(sent);
        }));
        if (response instanceof Cluster cluster) {
            view = cluster;
            viewedAt = asked;
            viewPosition = reads.getOrDefault(key, mayLagFrom);
            checker.timers.onClusterRead();
        } else if (response instanceof GroupListing groups) {
            listing = groups;
            listingPosition = reads.getOrDefault(key, mayLagFrom);
        } else if (response instanceof StateStore.Stored found) {
            loaded = found.state();
        }
        return response;
    }

    /** The replacements that this invocation started, including any that it gave up after one of their launches. */
    Stream<Command> started() {
        return started.stream();
    }

    /**
     * Whether the state document, and with it the lease, was lost, so that another invocation may have run
     * concurrently.
     */
    boolean lostItsLease() {
        return events(start, StoreLost.class).findAny().isPresent();
    }

    <T extends Event> Stream<T> events(int from, Class<T> kind) {
        List<RecordingTimeline.Entry> entries = simulation.timeline().entries();
        return entries.subList(from, entries.size()).stream()
                .map(RecordingTimeline.Entry::event)
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    private int position() {
        return simulation.timeline().entries().size();
    }

    private int positionAgo(Duration time) {
        Instant then = simulation.timeline().now().minus(time);
        int position = position();
        while (position > 0
                && !simulation.timeline().entries().get(position - 1).at().isBefore(then)) {
            position--;
        }
        return position;
    }
}
