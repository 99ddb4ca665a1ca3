package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PoolLaunches;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** The last known state of a group that could not be read. In this scan its nodes appear to belong to no group. */
final class UnreadablePool {
    private final Reason reason;
    private final PoolMemory memory;
    private final PoolMemory.Listing listing;
    private final int growth;

    UnreadablePool(String name, String why, State state, Settings settings, Instant now) {
        reason = ReasonCode.GROUP_UNREADABLE.about(name, "group " + name + " could not be read: " + why);
        PoolMemory.Listing last = state.pool(name).listing();
        listing = last == null
                ? new PoolMemory.Listing(now, false, 0, null, Labels.NONE)
                : last.listed() || !state.cadence().scannedRecently(now, settings)
                        ? new PoolMemory.Listing(now, false, last.size(), last.hourlyPrice(), last.options())
                        : last;
        memory = state.pool(name).edit(draft -> draft.listing = listing);
        growth = state.resizes().stream()
                        .filter(resize -> resize.pool().equals(name) && resize.isGrowth())
                        .mapToInt(resize -> resize.to() - resize.from())
                        .sum()
                + state.openCalls().stream()
                        .filter(launch -> launch.pool().equals(name))
                        .mapToInt(Launch::count)
                        .sum()
                + (int) memory.launchesOrNone().recent().stream()
                        .filter(launched ->
                                launched.at().isAfter(listing.since().minus(Cadence.LONGEST_GAP))
                                        && !memory.unregistered().containsKey(launched.instanceId()))
                        .count();
    }

    Reason reason() {
        return reason;
    }

    PoolMemory memory() {
        return memory;
    }

    /** Whether no scan with this state has listed it, so that nothing is known of what it costs. */
    boolean wasNeverListed() {
        return listing.size() == 0
                && listing.hourlyPrice() == null
                && memory.learned() == null
                && memory.launches() == null;
    }

    /** Adds the nodes that the group was still expected to register, and the cost of all its instances. */
    void addTo(ClusterTotals totals) {
        PoolMemory.Unfilled unfilled = memory.unfilled();
        PoolMemory.Learned learned = memory.learned();
        totals.add(
                learned == null || learned.template() == null ? ClusterTotals.UNKNOWN_SHAPE : learned.template(),
                memory.unregistered().size() + (unfilled == null ? 0 : unfilled.target() - unfilled.filled()) + growth);
        Optional<Double> price = Optional.ofNullable(listing.hourlyPrice());
        totals.addCost(price, listing.size());
        totals.addCost(
                memory.launchesOrNone().inUse().stream()
                        .map(PoolLaunches.InUse::hourlyPrice)
                        .filter(Objects::nonNull)
                        .max(Double::compare)
                        .or(() -> price),
                growth);
    }
}
