package dev.outrigger.engine.state;

import dev.outrigger.engine.model.Lists;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that Outrigger remembers about a cluster. The records that it holds are the stored format: a change to them is a
 * change of format.
 *
 * @param commands the open ones, oldest first
 * @param history the latest actions, oldest first
 * @param actingSince set by a function that acts, and cleared once it has stopped and taken its marks off the nodes
 * @param interruptions at most one for each instance
 * @param totals absent until a scan has acted
 */
public record State(
        @Nullable Lease lease,
        Cadence cadence,
        Timers timers,
        Map<String, PoolMemory> pools,
        List<Command> commands,
        List<Action> history,
        @Nullable LastGood lastGood,
        @Nullable Instant actingSince,
        List<Interruption> interruptions,
        @Nullable Totals totals) {
    public static final State EMPTY = new State(
            null, Cadence.NEVER_SCANNED, Timers.NONE, Map.of(), List.of(), List.of(), null, null, List.of(), null);

    private static final int HISTORY_LENGTH = 40;

    public PoolMemory pool(String name) {
        return pools.getOrDefault(name, PoolMemory.EMPTY);
    }

    public boolean hasOpenCommands() {
        return !commands.isEmpty();
    }

    /** The target changes that the cloud has not shown yet. */
    public List<Resize> resizes() {
        return Resize.of(commands);
    }

    /** The launches in node pools whose calls have no answer yet. */
    public List<Launch> openCalls() {
        return commands.stream()
                .flatMap(command -> command.launches().stream())
                .filter(launch -> launch.call() != null)
                .toList();
    }

    /** Stores a later stage of a node pool's launch in place of the one that has this token. */
    public State withLaunch(String token, Launch next) {
        return editCommands(command -> command.withLaunches(command.launches().stream()
                .map(launch -> launch.call() != null && launch.call().token().equals(token) ? next : launch)
                .toList()));
    }

    /** Closes the call of a launch in a node pool. */
    public State withoutCall(Launch launch) {
        PoolRequest request = Objects.requireNonNull(launch.instances());
        return withLaunch(
                Objects.requireNonNull(request.call()).token(), launch.asking(launch.count(), request.withCall(null)));
    }

    /** The removals that have started. */
    public List<Removal> removals() {
        return commands.stream()
                .flatMap(command -> command.startedRemovals().stream())
                .toList();
    }

    /** Whether Outrigger has itself asked the cloud to terminate the instance. */
    public boolean isTerminating(String instanceId) {
        return removals().stream()
                .anyMatch(removal ->
                        removal.hasCalledCloud() && removal.instanceId().equals(instanceId));
    }

    /** The commands with a removal that still waits for new nodes. */
    public List<Command> replacements() {
        return commands.stream()
                .filter(command -> !command.pendingRemovals().isEmpty())
                .toList();
    }

    public Optional<Command> commandOf(Removal removal) {
        return commands.stream()
                .filter(command -> command.removals().stream().anyMatch(removal::continues))
                .findFirst();
    }

    public State withLease(@Nullable Lease value) {
        return new State(
                value, cadence, timers, pools, commands, history, lastGood, actingSince, interruptions, totals);
    }

    public State withCadence(Cadence value) {
        return new State(lease, value, timers, pools, commands, history, lastGood, actingSince, interruptions, totals);
    }

    public State withTimers(Timers value) {
        return new State(lease, cadence, value, pools, commands, history, lastGood, actingSince, interruptions, totals);
    }

    public State withPools(Map<String, PoolMemory> value) {
        return new State(
                lease, cadence, timers, value, commands, history, lastGood, actingSince, interruptions, totals);
    }

    /** A command with nothing left to do is dropped. */
    public State withCommands(List<Command> value) {
        List<Command> open = value.stream().filter(Command::isOpen).toList();
        return new State(lease, cadence, timers, pools, open, history, lastGood, actingSince, interruptions, totals);
    }

    public State withLastGood(@Nullable LastGood value) {
        return new State(lease, cadence, timers, pools, commands, history, value, actingSince, interruptions, totals);
    }

    public State withActingSince(@Nullable Instant value) {
        return new State(lease, cadence, timers, pools, commands, history, lastGood, value, interruptions, totals);
    }

    public State withInterruptions(List<Interruption> value) {
        return new State(lease, cadence, timers, pools, commands, history, lastGood, actingSince, value, totals);
    }

    public State withTotals(Totals value) {
        return new State(lease, cadence, timers, pools, commands, history, lastGood, actingSince, interruptions, value);
    }

    /** Whether the interruption is current, and says more than what is stored. */
    public boolean isNews(Interruption interruption, Instant now) {
        return !interruption.isOverAt(now)
                && interruptions.stream().noneMatch(known -> !known.isOverAt(now) && interruption.repeats(known));
    }

    /** Stores the interruptions that are news, each in place of its instance's earlier one. */
    public State noting(List<Interruption> received, Instant now) {
        State next = this;
        for (Interruption interruption : received) {
            if (next.isNews(interruption, now)) {
                next = next.withInterruptions(Stream.concat(
                                next.interruptions.stream()
                                        .filter(known -> !known.instanceId().equals(interruption.instanceId())),
                                Stream.of(interruption))
                        .toList());
            }
        }
        return next;
    }

    public State withAction(Action action) {
        List<Action> latest = Stream.concat(
                        history.stream().skip(Math.max(0, history.size() + 1 - HISTORY_LENGTH)), Stream.of(action))
                .toList();
        return new State(lease, cadence, timers, pools, commands, latest, lastGood, actingSince, interruptions, totals);
    }

    public State editPool(String name, Consumer<PoolMemory.Draft> edit) {
        Map<String, PoolMemory> edited = new TreeMap<>(pools);
        edited.put(name, pool(name).edit(edit));
        return withPools(edited);
    }

    public State editCommands(UnaryOperator<Command> edit) {
        return withCommands(commands.stream().map(edit).toList());
    }

    /** Adds a command. An instance has one removal at most, so the command's take the place of any earlier ones. */
    public State starting(Command command) {
        State rest = keepingRemovals(
                stored -> command.startedRemovals().stream().noneMatch(removal -> removal.continues(stored)));
        return rest.withCommands(Lists.join(rest.commands, List.of(command)));
    }

    /** Starts a pending removal, likewise in place of any earlier one of its instance. */
    public State resuming(Removal removal) {
        return keepingRemovals(stored -> stored.isPending() || !removal.continues(stored))
                .withRemoval(removal);
    }

    /** Stores this stage of a removal in place of the last. */
    public State withRemoval(Removal removal) {
        return editCommands(command -> command.withRemovals(command.removals().stream()
                .map(stored -> removal.continues(stored) ? removal : stored)
                .toList()));
    }

    public State keepingRemovals(Predicate<Removal> kept) {
        return editCommands(command -> command.keepingRemovals(kept));
    }

    /** Sets the time of the pool's open requests, or closes them if {@code at} is null. */
    public State withRequestTime(String pool, @Nullable Instant at) {
        return editCommands(command -> command.withLaunches(command.launches().stream()
                .map(launch -> launch.request() == null || !launch.pool().equals(pool)
                        ? launch
                        : launch.withRequest(
                                at == null ? null : launch.request().madeAt(at)))
                .toList()));
    }

    /** Leaves only these instances of the pool's launch by zone to be requested. */
    public State withZonesLeft(String pool, int fromTarget, List<String> zones, Instant at) {
        return editCommands(command -> command.withLaunches(command.launches().stream()
                .map(launch -> launch.isRequestedFrom(pool)
                        ? new Launch(
                                pool,
                                zones.size(),
                                launch.why(),
                                launch.pods(),
                                new Launch.Request(fromTarget, at, zones))
                        : launch)
                .toList()));
    }

    /** Drops the pool's requests, which the cloud certainly did not accept, and cancels the removals that waited for
     * their nodes.
     */
    public State withoutRequests(String pool) {
        return editCommands(command -> {
            List<Launch> others = command.launches().stream()
                    .filter(launch -> !launch.isRequestedFrom(pool))
                    .toList();
            return others.equals(command.launches())
                    ? command
                    : command.withLaunches(others).withoutPendingRemovals();
        });
    }
}
