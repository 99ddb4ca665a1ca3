package dev.outrigger.engine.fleet;

import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Takes back what a group was asked for and will not deliver: capacity that stays unfilled, and machines with no node. */
public record Repairs(List<Resize> cancellations, List<Removal> clearings) {
    private static final int MOST_CLEARINGS = 20;

    public static Repairs of(Fleet fleet) {
        Repairs repairs = new Repairs(new ArrayList<>(), new ArrayList<>());
        if (fleet.guards().againstRemoval().isEmpty() && fleet.guards().pause().isEmpty()) {
            fleet.groups().stream()
                    .filter(group -> group.removalBlockers().isEmpty())
                    .forEach(group -> repairs.add(group, fleet));
        }
        return repairs;
    }

    public boolean cancels(Group group) {
        return cancellations.stream().anyMatch(resize -> resize.group().equals(group.name()));
    }

    private void add(Group group, Fleet fleet) {
        Instant now = fleet.now();
        int spare = group.targetAfter(fleet.state().removals()) - group.bounds().min();
        int cancelled = Math.min(spare, group.target() - group.source().filled());
        if (group.provisioning().mayCancelUnfilled() && cancelled > 0) {
            Backoff backoff = group.memory().backoff();
            cancellations.add(new Resize(
                    group.name(),
                    group.target(),
                    group.target() - cancelled,
                    now,
                    backoff == null ? "the capacity stayed unfilled" : backoff.message(),
                    List.of()));
        } else if (group.unconfirmedChange().isEmpty()) {
            // A node with no provider ID could be running on any machine that seems to have none.
            boolean allNodesKnown = fleet.members().stream()
                    .noneMatch(member -> member.instance() == null
                            && member.node().providerId().isEmpty());
            group.provisioning().failedMachines().stream()
                    .filter(instance -> allNodesKnown || instance.state() == Instance.State.FAILED)
                    .limit(Math.max(0, Math.min(spare, MOST_CLEARINGS - clearings.size())))
                    .forEach(instance -> clearings.add(
                            Removal.start(group.name(), instance.id(), null, Removal.Cause.NEVER_REGISTERED, now)));
        }
    }
}
