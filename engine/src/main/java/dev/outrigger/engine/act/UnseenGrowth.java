package dev.outrigger.engine.act;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.fleet.Totals;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.state.Resize;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A listing may lag, or leave a group out. Growth that it hides would be bought again in another group, or take the
 * cluster past a limit. So before any group grows, those that may have grown unseen are read afresh.
 */
final class UnseenGrowth {
    private final Shift shift;

    private UnseenGrowth(Shift shift) {
        this.shift = shift;
    }

    /** Why none of the plan's growth may go ahead in this scan. */
    static Optional<String> find(Shift shift, Collection<Resize> resizes) {
        List<String> growing =
                resizes.stream().filter(Resize::isGrowth).map(Resize::group).toList();
        // A group that grows alone is read just before its own change.
        return shift.plan().state().groups().entrySet().stream()
                .filter(entry ->
                        entry.getValue().mayHaveGrownUnseen(shift.plan().now()))
                .map(Map.Entry::getKey)
                .filter(name -> growing.stream().anyMatch(other -> !other.equals(name)))
                .flatMap(name -> new UnseenGrowth(shift).in(name).stream())
                .findFirst();
    }

    private Optional<String> in(String name) {
        Optional<NodeGroup> listed = shift.listed(name);
        try {
            NodeGroup fresh = shift.cloud().read(name, shift.deadline());
            boolean hidden = listed.map(seen -> fresh.target() > plannedTarget(seen) || fresh.hasLostMachineOf(seen))
                    .orElseGet(() -> fresh.target() > nodesOf(fresh) || Totals.areLimited(shift.settings()));
            return hidden ? Optional.of("group " + name + " is not as the listing showed it") : Optional.empty();
        } catch (ServiceException | BadInputException failure) {
            // A group that fails both ways may be gone for good, and only a limit is worth holding the others up for.
            return listed.isPresent() || Totals.areLimited(shift.settings())
                    ? Optional.of("group " + name + " may have grown, and could not be read: " + failure.getMessage())
                    : Optional.empty();
        }
    }

    private int plannedTarget(NodeGroup listed) {
        return shift.plan().state().resizes().stream()
                .filter(unshown -> unshown.group().equals(listed.name()))
                .mapToInt(Resize::to)
                .reduce(listed.target(), Math::max);
    }

    private long nodesOf(NodeGroup group) {
        return group.instances().stream()
                .filter(instance -> instance.countsTowardsTarget()
                        && shift.cluster().nodes().stream().anyMatch(instance::runs))
                .count();
    }
}
