package dev.outrigger.simulator.time;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** The virtual clock, with its queue of scheduled tasks and its event listeners. */
public class Timeline {
    /** A Monday morning. */
    public static final Instant START = Instant.parse("2026-06-01T08:00:00Z");

    private record Task(Instant due, long order, Runnable action) {}

    private final PriorityQueue<Task> queue =
            new PriorityQueue<>(Comparator.comparing(Task::due).thenComparingLong(Task::order));
    private final List<Consumer<Event>> listeners = new ArrayList<>();
    private final Instant start;
    private Instant now;
    private long tasks;

    public Timeline() {
        this(START);
    }

    public Timeline(Instant start) {
        this.start = start;
        now = start;
    }

    public Duration elapsed() {
        return since(start);
    }

    public Instant now() {
        return now;
    }

    public Clock clock() {
        InstantSource source = this::now;
        return source.withZone(ZoneOffset.UTC);
    }

    public Duration since(Instant earlier) {
        return Duration.ofMillis(now.toEpochMilli() - earlier.toEpochMilli());
    }

    public void after(Duration delay, Runnable action) {
        queue.add(new Task(now.plus(delay), tasks++, action));
    }

    /**
     * Advances the clock and runs the tasks that fall due. A task may advance it too, which is how slow calls are
     * simulated.
     */
    public void pass(Duration time) {
        Instant end = now.plus(time);
        while (!queue.isEmpty() && !queue.element().due().isAfter(end)) {
            Task task = queue.remove();
            moveTo(task.due());
            task.action().run();
        }
        moveTo(end);
    }

    public void record(Event event) {
        listeners.forEach(listener -> listener.accept(event));
    }

    public void listen(Consumer<Event> listener) {
        listeners.add(listener);
    }

    private void moveTo(Instant time) {
        if (time.isAfter(now)) {
            now = time;
        }
    }
}
