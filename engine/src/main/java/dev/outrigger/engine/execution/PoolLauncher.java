package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.LaunchError;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.HeldBack;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PoolLaunches;
import dev.outrigger.engine.state.PoolRequest;
import dev.outrigger.engine.state.Removal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Launches the instances of node pools. Each call is stored, with its token, before it is made. A scan that finds one
 * unanswered repeats it unchanged, which launches nothing twice. A fall-back is a new call with a new token.
 */
final class PoolLauncher {
    /** Within the burst that EC2 allows, and small enough for the state. The next scan plans the rest again. */
    private static final int MOST_LAUNCHES = 40;

    private static final int CALLS_AT_ONCE = 5;

    /**
     * A stored call that this scan is to make.
     *
     * @param fallBacks what to try for the instances that it does not launch
     * @param earlier for a repeat, the call as the earlier scan left it
     */
    private record Queued(Launch launch, List<PoolRequest.Attempt> fallBacks, PoolRequest.@Nullable Call earlier) {}

    private final ExecutionContext context;
    private final StateWriter writer;
    private final Orders orders;
    private final Deque<Queued> queue = new ArrayDeque<>();

    /** The pools that this scan has recorded an order for, and that have certainly launched nothing so far. */
    private final Set<String> unfilled = new TreeSet<>();

    private int calls;

    PoolLauncher(ExecutionContext context) {
        this.context = context;
        writer = context.writer();
        orders = new Orders(context);
    }

    /** Queues the calls that earlier scans left unanswered, unless their pools may no longer grow. */
    void queueRepeats() {
        for (Launch launch : writer.state().openCalls()) {
            PoolRequest.Call call = Objects.requireNonNull(launch.call());
            boolean wanted = context.may(Permission.LAUNCH)
                    && context.plan().groups().stream()
                            .anyMatch(pool -> pool.name().equals(launch.pool()) && pool.target() <= pool.max())
                    && context.listed(launch.pool())
                            .filter(pool -> pool.holds().isEmpty())
                            .isPresent();
            if (wanted && call.mayBeRepeatedAt(context.now())) {
                queue.add(new Queued(update(launch, call.sentAgainAt(context.now())), List.of(), call));
            }
        }
    }

    /** Gives the commands' launches their calls, and queues those. A replacement that cannot have all of its calls is left out. */
    List<Command> prepare(List<Command> commands) {
        List<Command> prepared = new ArrayList<>();
        for (Command command : commands) {
            List<Queued> own = new ArrayList<>();
            List<Launch> launches = new ArrayList<>();
            for (Launch launch : command.launches()) {
                if (launch.instances() == null) {
                    launches.add(launch);
                } else if (queue.size() + own.size() < MOST_LAUNCHES) {
                    prepare(launch, launch.count(), launch.instances().attempts())
                            .ifPresent(queued -> {
                                own.add(queued);
                                launches.add(queued.launch());
                            });
                } else {
                    writer.askForAnotherScan();
                }
            }
            if (launches.size() == command.launches().size()) {
                queue.addAll(own);
                prepared.add(command.withLaunches(launches));
            }
        }
        context.plan().poolLaunches().stream()
                .collect(Collectors.groupingBy(Launch::pool, TreeMap::new, Collectors.toList()))
                .forEach((pool, launches) -> {
                    orders.record(
                            pool,
                            launches.stream().mapToInt(Launch::count).sum(),
                            launches.stream()
                                    .flatMap(launch -> launch.pods().stream())
                                    .toList());
                    unfilled.add(pool);
                });
        return prepared;
    }

    boolean hasCalls() {
        return !queue.isEmpty();
    }

    Stream<String> growing() {
        return queue.stream()
                .filter(queued -> queued.earlier() == null)
                .map(queued -> queued.launch().pool());
    }

    /** Makes the queued calls, which must be stored. {@code unseen} says why nothing new may be launched in this scan. */
    void carryOutAll(Optional<String> unseen) {
        unseen.ifPresent(why -> {
            queue.stream()
                    .filter(queued -> queued.earlier() == null)
                    .forEach(queued ->
                            giveUp(queued.launch(), Action.Kind.POSTPONED, why + ", so the next scan decides again"));
            queue.removeIf(queued -> queued.earlier() == null);
        });
        while (!queue.isEmpty()) {
            // The save stores the fall-backs. It also stops a scan whose state was lost, and whose launches no other
            // scan would know of.
            Instant checkBegan = context.now();
            writer.save();
            Deadline deadline;
            try {
                deadline = context.deadlineAfterCheck(checkBegan);
            } catch (ServiceException tooLate) {
                break;
            }
            List<Queued> batch = new ArrayList<>();
            while (!queue.isEmpty() && batch.size() < CALLS_AT_ONCE) {
                batch.add(queue.remove());
            }
            List<LaunchResult> results = pools().launch(
                            batch.stream()
                                    .map(queued -> Objects.requireNonNull(
                                                    queued.launch().call())
                                            .prepared())
                                    .toList(),
                            deadline);

            for (int index = 0; index < batch.size(); index++) {
                if (results.get(index) instanceof LaunchResult.Answered answer) {
                    answered(batch.get(index), answer);
                } else {
                    failed(batch.get(index), ((LaunchResult.Failed) results.get(index)).outcome());
                }
            }
        }
        withdrawTheRest();
    }

    /** Withdraws the calls that were not made, and returns how many there were. */
    int withdrawTheRest() {
        int left = queue.size();
        for (; !queue.isEmpty(); queue.remove()) {
            Queued queued = queue.element();
            if (queued.earlier() == null) {
                close(queued.launch(), "time ran out");
            } else {
                update(queued.launch(), queued.earlier());
            }
        }
        unfilled.forEach(orders::withdraw);
        unfilled.clear();
        return left;
    }

    private Optional<Queued> prepare(Launch launch, int count, List<PoolRequest.Attempt> attempts) {
        PoolCatalog pool = Objects.requireNonNull(
                context.listed(launch.pool()).orElseThrow().pool());
        PoolRequest.Attempt attempt = attempts.get(0);
        // The lease's owner is unique to this invocation, even after the state was lost.
        String token =
                Digest.of(Objects.requireNonNull(writer.state().lease()).owner() + "/" + context.now() + "/" + ++calls);
        try {
            String prepared = pools().prepare(
                            new LaunchRequest(
                                    pool.spec(),
                                    token,
                                    count,
                                    attempt.choices(),
                                    attempt.labels(),
                                    context.cluster().uid(),
                                    Digest.of(pool.labelsAndTaints())),
                            context.deadline());
            PoolRequest request = new PoolRequest(
                            attempts, Objects.requireNonNull(launch.instances()).hourlyPrice(), null)
                    .withCall(new PoolRequest.Call(token, prepared, context.now(), context.now()));
            editLaunches(
                    launch.pool(),
                    launches -> launches.using(attempt.choices().stream()
                            .map(id -> new PoolLaunches.InUse(
                                    id, pool.typeOf(id).node(), pool.offerOf(id).hourlyPrice()))
                            .toList()));
            return Optional.of(new Queued(launch.asking(count, request), attempts.subList(1, attempts.size()), null));
        } catch (ServiceException | BadInputException failure) {
            Outcome.Refused refused = Outcome.Refused.before(failure);
            noteRefusal(launch, refused);
            log(kindOf(refused), launch, count, "could not be prepared: " + refused.message());
            return Optional.empty();
        }
    }

    private void answered(Queued queued, LaunchResult.Answered answer) {
        Launch launch = queued.launch();
        PoolRequest.Call call = Objects.requireNonNull(launch.call());
        editLaunches(
                launch.pool(),
                launches -> launches.withLaunched(answer.instances().stream()
                                .map(instance -> new PoolLaunches.Launched(
                                        instance.id(), instance.offering(), call.token(), context.now(), context.now()))
                                .toList())
                        .holdingBack(answer.errors().stream()
                                .map(error -> HeldBack.after(error, context.now()))
                                .toList()));
        answer.instances().stream()
                .collect(Collectors.groupingBy(Instance::offering, LinkedHashMap::new, Collectors.counting()))
                .forEach((offering, count) -> writer.logAction(
                        Action.Kind.GREW,
                        launch.pool(),
                        launch.pool(),
                        count.intValue(),
                        "by " + count + " " + offering + ", " + launch.why()));
        if (!answer.instances().isEmpty()) {
            unfilled.remove(launch.pool());
            writer.editPool(launch.pool(), draft -> {
                draft.lastGrowth = context.now();
                draft.growthDenial = null;
            });
        }
        int missing = launch.count() - answer.instances().size();
        if (missing <= 0) {
            writer.change(state -> state.withoutCall(launch));
            return;
        }
        Optional<Queued> next = answer.errors().isEmpty() || queued.fallBacks().isEmpty()
                ? Optional.empty()
                : prepare(launch, missing, queued.fallBacks());
        if (next.isPresent()) {
            writer.change(state -> state.withLaunch(call.token(), next.get().launch()));
            queue.add(next.get());
        } else {
            Launch rest = launch.asking(missing, Objects.requireNonNull(launch.instances()));
            if (answer.errors().isEmpty()) {
                giveUp(rest, Action.Kind.POSTPONED, "the cloud launched fewer than were asked for");
            } else {
                giveUp(
                        rest,
                        Action.Kind.GROWTH_FAILED,
                        "refused: " + answer.errors().get(0).message());
            }
        }
    }

    private void failed(Queued queued, Outcome outcome) {
        Launch launch = queued.launch();
        if (!(outcome instanceof Outcome.Refused refused)) {
            unfilled.remove(launch.pool());
            update(launch, Objects.requireNonNull(launch.call()).sentAgainAt(context.now()));
            log(
                    Action.Kind.POSTPONED,
                    launch,
                    launch.count(),
                    "no clear answer, so a later scan repeats the call: " + outcome.message());
        } else if (queued.earlier() != null) {
            writer.reportIfDenied(refused);
            update(launch, queued.earlier());
            log(
                    Action.Kind.POSTPONED,
                    launch,
                    launch.count(),
                    "an earlier call may have launched them, and its repeat was refused: " + refused.message());
        } else {
            noteRefusal(launch, refused);
            giveUp(launch, kindOf(refused), "refused: " + refused.message());
        }
    }

    private void noteRefusal(Launch launch, Outcome.Refused refused) {
        writer.reportIfDenied(refused);
        if (refused.denied()
                && Objects.equals(
                        writer.state().pool(launch.pool()).growthDenial(),
                        context.plan().state().pool(launch.pool()).growthDenial())) {
            orders.backOffAfterDenial(launch.pool(), refused.message());
        } else if (!refused.denied() && !refused.retryable()) {
            LaunchError error = new LaunchError(
                    LaunchError.Kind.INVALID,
                    Objects.requireNonNull(launch.instances()).firstChoice(),
                    refused.message());
            editLaunches(
                    launch.pool(), launches -> launches.holdingBack(List.of(HeldBack.after(error, context.now()))));
        }
    }

    private void giveUp(Launch launch, Action.Kind kind, String why) {
        close(launch, why);
        log(kind, launch, launch.count(), why);
    }

    /** Closes a call that left instances unlaunched, and cancels the removals that waited for them. */
    private void close(Launch launch, String why) {
        List<Removal> pending = writer.state().commands().stream()
                .filter(command ->
                        command.launches().stream().anyMatch(own -> Objects.equals(own.call(), launch.call())))
                .flatMap(command -> command.pendingRemovals().stream())
                .toList();
        writer.change(state -> state.withoutCall(launch).keepingRemovals(removal -> !pending.contains(removal)));
        pending.forEach(removal -> writer.change(state -> state.withTimers(state.timers()
                .withReplacementCalledOff(Objects.requireNonNull(removal.node()).uid(), context.now(), why))));
    }

    private Launch update(Launch launch, PoolRequest.Call call) {
        Launch next = launch.asking(
                launch.count(), Objects.requireNonNull(launch.instances()).withCall(call));
        writer.change(state -> state.withLaunch(call.token(), next));
        return next;
    }

    private void editLaunches(String pool, UnaryOperator<PoolLaunches> edit) {
        writer.editPool(
                pool,
                draft -> draft.launches = edit.apply(Objects.requireNonNullElse(draft.launches, PoolLaunches.NONE)));
    }

    private void log(Action.Kind kind, Launch launch, int count, String message) {
        writer.logAction(
                kind,
                launch.pool(),
                launch.pool(),
                count,
                count + " " + Objects.requireNonNull(launch.instances()).firstChoice() + ", " + message);
    }

    private static Action.Kind kindOf(Outcome.Refused refused) {
        return refused.retryable() ? Action.Kind.POSTPONED : Action.Kind.GROWTH_FAILED;
    }

    private NodePools pools() {
        return context.cloud().pools().orElseThrow();
    }
}
