package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.ZoneCounts;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.ZoneFailures;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a pool's instances are, and whether Outrigger or the cloud chooses the zone of the next. */
public final class PoolZones {
    private final NodePool pool;
    private final NodeGroup group;
    private final Instant now;

    PoolZones(NodePool pool, Instant now) {
        this.pool = pool;
        this.now = now;
        group = pool.group();
    }

    /**
     * Whether Outrigger chooses the zones. While capacity is unfilled the cloud is still choosing some. A group that
     * the cloud rebalances cannot pass over a zone with a shortage, so then the cloud chooses too.
     */
    public boolean areChosenByOutrigger() {
        Backoff denial = failures().denial();
        return group.launchesByZone()
                && pool.spansZones()
                && group.filled() == pool.target()
                && group.instances().stream()
                        .allMatch(instance -> !instance.countsTowardsTarget() || instance.zone() != null)
                && (denial == null || !denial.isRunningAt(now))
                && !(group.rebalancesZones() && !shortages().isEmpty());
    }

    public boolean hasShortageIn(@Nullable String zone) {
        Backoff shortage = zone == null ? null : failures().shortages().get(zone);
        return shortage != null && shortage.isRunningAt(now);
    }

    public List<Reason> shortages() {
        return failures().shortages().entrySet().stream()
                .filter(zone -> zone.getValue().isRunningAt(now))
                .map(zone -> ReasonCode.GROUP_BACKOFF.about(
                        pool.name(),
                        "zone " + zone.getKey() + " of group " + pool.name() + " is backed off until "
                                + zone.getValue().until() + ": "
                                + zone.getValue().message()))
                .toList();
    }

    /** The instance counts by zone after these removals. */
    public ZoneCounts after(List<Removal> removals) {
        ZoneCounts zones = new ZoneCounts(group);
        removals.stream()
                .flatMap(removal -> group.instance(removal.instanceId()).stream())
                .forEach(instance -> zones.remove(instance, 1));
        return zones;
    }

    /** The zone of each instance that is no longer on order. The cloud balances by instances, whether or not they have a node. */
    public List<Optional<String>> ofPresentNodes() {
        List<Instance> present = group.instances().stream()
                .filter(instance -> instance.countsTowardsTarget()
                        && !pool.launchStatus().bootingInstances().contains(instance))
                .toList();
        return present.stream().allMatch(instance -> instance.zone() != null)
                ? present.stream()
                        .map(instance -> Optional.ofNullable(instance.zone()))
                        .toList()
                : pool.nodes().stream()
                        .filter(StateNode::countsTowardsTarget)
                        .map(node -> Optional.ofNullable(
                                WellKnownLabels.zoneOf(node.node().labels())))
                        .toList();
    }

    /** The zones of the booting instances, if the group can launch by zone, since those need not be in the emptiest zones. */
    public List<String> ofBootingInstances() {
        return !group.launchesByZone()
                ? List.of()
                : pool.launchStatus().bootingInstances().stream()
                        .map(Instance::zone)
                        .filter(Objects::nonNull)
                        .toList();
    }

    private ZoneFailures failures() {
        return Objects.requireNonNullElse(pool.memory().zoneFailures(), ZoneFailures.NONE);
    }
}
