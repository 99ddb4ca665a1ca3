package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.CapacityRequests;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.scheduling.Placement;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The pods that stand for ProvisioningRequests. They take the ready nodes' capacity after all real pods, request by request. */
public final class RequestedPods {
    private final Placement placement;
    private final IdentityHashMap<CapacityRequests.Open, Gang> gangs = new IdentityHashMap<>();
    private final List<CapacityRequests.Open> requests;
    private final Set<String> onReadyNodes = new HashSet<>();

    RequestedPods(CapacityRequests all, Placement placement) {
        this.placement = placement;
        requests = all.open();
        for (CapacityRequests.Open open : requests) {
            List<PodGroup> members =
                    PodGroup.runsOf(open.pods().stream().map(placement::podInfo).toList());
            gangs.put(
                    open,
                    new Gang(
                            ProvisioningRequest.KIND + " " + open.request().key(),
                            members,
                            open.pods().size()));
        }
    }

    /** Whether ready nodes have capacity for all of the request's pods. */
    public boolean fitsReadyNodes(CapacityRequests.Open open) {
        return onReadyNodes.contains(open.request().key());
    }

    List<Gang> toLaunchFor() {
        return requests.stream()
                .filter(open -> open.stage() == CapacityRequests.Stage.LAUNCHING)
                .map(this::gangOf)
                .toList();
    }

    void placeOnReadyNodes() {
        for (CapacityRequests.Open open : requests) {
            Gang gang = gangOf(open);
            PodGroup.assumeAll(gang.members(), placement.readyNodes()::assume);
            if (gang.isComplete()) {
                onReadyNodes.add(open.request().key());
            } else if (open.stage() == CapacityRequests.Stage.CHECKING) {
                gang.release(placement);
            }
        }
    }

    private Gang gangOf(CapacityRequests.Open open) {
        return Objects.requireNonNull(gangs.get(open));
    }
}
