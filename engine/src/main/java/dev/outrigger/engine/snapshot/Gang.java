package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.scheduling.Placement;
import java.util.List;

/**
 * Pending pods that are of use only if enough of them get a node: those of a PodGroup, or those that a ProvisioningRequest asks for.
 *
 * @param needed how many of them, beside any that are bound already
 */
public record Gang(String name, List<PodGroup> members, int needed) {
    public int size() {
        return members.stream().mapToInt(member -> member.pods().size()).sum();
    }

    public int placed() {
        return size() - PodGroup.waiting(members);
    }

    public boolean isComplete() {
        return placed() >= needed;
    }

    /** Takes all members off their nodes. */
    public void release(Placement placement) {
        members.stream()
                .flatMap(member -> member.pods().stream())
                .filter(pod -> pod.node() != null)
                .forEach(placement::unassign);
        placement.readyNodes().forgetFullNodes();
    }
}
