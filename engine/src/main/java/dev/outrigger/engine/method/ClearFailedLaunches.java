package dev.outrigger.engine.method;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.ZoneCounts;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.FailedScaleUp;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Removal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Brings a pool's target and its instances back in line. It cancels capacity that stays unfilled, terminates instances
 * that have no node, and raises a target that scale-in protection keeps the cloud from reaching.
 */
public final class ClearFailedLaunches implements Method {
    private static final int MOST_TERMINATIONS = 20;

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;

    public ClearFailedLaunches(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
    }

    @Override
    public void propose(Proposals proposals) {
        List<Removal> removals = new ArrayList<>();
        for (NodePool pool : cluster.pools()) {
            if (!cluster.permissions().allow(Permission.CORRECT_TARGETS)
                    || pool.unconfirmedChange().isPresent()) {
                continue;
            }
            Optional<Command> resize =
                    raiseTarget(pool).or(() -> mayShrink(pool) ? cancelUnfilled(pool) : Optional.empty());
            if (resize.isPresent()) {
                proposals.start(resize.get());
                snapshot.plannedNodes()
                        .block(
                                pool,
                                ReasonCode.CHANGE_UNCONFIRMED.about(
                                        pool.name(),
                                        "the target of group " + pool.name()
                                                + " is being brought in line with its instances"));
            } else if (mayShrink(pool) && cluster.permissions().allow(Permission.START_REMOVALS)) {
                toTerminate(pool)
                        .forEach(instance -> removals.add(Removal.start(
                                pool.name(), instance.id(), null, DrainPolicy.MOVE_PODS_IN_BULK, cluster.now())));
            }
        }
        removals.stream()
                .limit(MOST_TERMINATIONS)
                .forEach(removal -> proposals.start(Command.removing(CommandReason.NEVER_REGISTERED, removal)));
    }

    /**
     * Removing the protection instead would let the cloud pick the instances. Those that are not needed go by a drain.
     */
    private Optional<Command> raiseTarget(NodePool pool) {
        NodeGroup group = pool.group();
        int surplus = Math.min(group.filled(), group.max()) - group.target();
        if (surplus <= 0
                || !group.holds().isEmpty()
                || (pool.memory().protection() == null && group.protectedCount() == 0)) {
            return Optional.empty();
        }
        Launch launch = pool.launch(surplus, "to match the instances that scale-in protection has kept", List.of());
        return Optional.of(Command.launching(CommandReason.ABOVE_TARGET, launch, cluster.now()));
    }

    private Optional<Command> cancelUnfilled(NodePool pool) {
        int count = Math.min(spare(pool), pool.target() - pool.group().filled());
        if (!pool.launchStatus().mayCancelUnfilled() || count <= 0) {
            return Optional.empty();
        }
        Backoff backoff = pool.memory().backoff();
        Launch launch =
                pool.launch(-count, backoff == null ? "the capacity stayed unfilled" : backoff.message(), List.of());
        return Optional.of(Command.launching(CommandReason.UNFILLED, launch, cluster.now()));
    }

    /** An instance that the minimum or the zones do not let go is replaced instead: one at a time, and not in a back-off. */
    private List<Instance> toTerminate(NodePool pool) {
        List<Instance> failed = pool.launchStatus().failedInstances().stream()
                .filter(instance -> !pool.launchStatus().mayHaveNode(instance))
                .collect(Collectors.toCollection(ArrayList::new));
        ZoneCounts zones = pool.zones().after(cluster.stored().removals());
        int spare = spare(pool);
        List<Instance> going = new ArrayList<>();
        while (going.size() < spare && failed.stream().anyMatch(zones::mayLose)) {
            Instance next = failed.stream().filter(zones::mayLose).findFirst().orElseThrow();
            failed.remove(next);
            zones.remove(next, 1);
            going.add(next);
        }
        return going.isEmpty() && !failed.isEmpty() && mayReplaceOne(pool) ? List.of(failed.get(0)) : going;
    }

    private boolean mayShrink(NodePool pool) {
        return cluster.permissions().allow(Permission.DISRUPT)
                && !cluster.unprovenPools().contains(pool)
                && pool.removalBlockers().isEmpty()
                && pool.unknownHolds().isEmpty();
    }

    private int spare(NodePool pool) {
        return pool.bounds().aboveMinimum(pool.targetAfter(cluster.stored().removals()));
    }

    private boolean mayReplaceOne(NodePool pool) {
        Backoff backoff = pool.memory().backoff();
        FailedScaleUp failed = pool.memory().failedScaleUp();
        return (backoff == null || !backoff.isRunningAt(cluster.now()))
                && (failed == null || !failed.backoff().isRunningAt(cluster.now()))
                && !pool.expectsNodes()
                && cluster.stored().removals().stream()
                        .noneMatch(removal -> removal.pool().equals(pool.name()));
    }
}
