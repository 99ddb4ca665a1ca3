package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A claim that waits for its pod: the node must reach a free volume that suits it, or be one for which its class can
 * provision. A free volume serves one claim, so the plan reserves it.
 *
 * @param candidates the free volumes that suit the claim, smallest first; with {@code claim} absent there are none
 * @param claim its key, where it matters which claim this is; absent so that the pods of like claims stay interchangeable
 * @param capacities where there is space for it; absent unless the driver tracks capacity
 * @param previous the rule of the same pod's claim that chooses its free volume just before this one
 */
record UnboundClaimRule(
        StorageClass storageClass,
        @Nullable String claim,
        List<Volume> candidates,
        @Nullable String selectedNode,
        @Nullable List<StorageCapacity> capacities,
        @Nullable UnboundClaimRule previous,
        Reservations reservations)
        implements Rule {
    private static final String NO_PROVISIONER = "kubernetes.io/no-provisioner";

    /** Which claim the plan has given each free volume to, and for how many pods. */
    static final class Reservations {
        private final Map<String, Volume> byClaim = new HashMap<>();
        private final Map<String, Integer> pods = new HashMap<>();
    }

    @Override
    public boolean allows(Tenant tenant, Host host) {
        if (selectedNode != null) {
            return selectedNode.equals(host.spec().nodeName()) && canProvision(host);
        }
        Volume reserved = claim == null ? null : reservations.byClaim.get(claim);
        if (reserved != null) {
            return reaches(host, reserved);
        }
        return freeVolume(host, chosenByEarlierClaims(host)).isPresent() || canProvision(host);
    }

    @Override
    public void book(Tenant tenant, Host host, int change) {
        if (claim == null) {
            return;
        }
        if (reservations.pods.merge(claim, change, Integer::sum) == 0) {
            reservations.byClaim.remove(claim);
        } else if (!reservations.byClaim.containsKey(claim)) {
            freeVolume(host, List.of()).ifPresent(volume -> reservations.byClaim.put(claim, volume));
        }
    }

    /** The pod is not booked while it is judged, so what its other claims would take is not reserved yet. */
    private List<Volume> chosenByEarlierClaims(Host host) {
        if (previous == null) {
            return new ArrayList<>(0);
        }
        List<Volume> chosen = previous.chosenByEarlierClaims(host);
        if (!reservations.byClaim.containsKey(previous.claim)) {
            previous.freeVolume(host, chosen).ifPresent(chosen::add);
        }
        return chosen;
    }

    private Optional<Volume> freeVolume(Host host, List<Volume> chosen) {
        return candidates.stream()
                .filter(volume -> !chosen.contains(volume))
                .filter(volume -> reaches(host, volume) && !reservations.byClaim.containsValue(volume))
                .findFirst();
    }

    private static boolean reaches(Host host, Volume volume) {
        return volume.nodeAffinity() == null || host.spec().surelyMatches(volume.nodeAffinity());
    }

    private boolean canProvision(Host host) {
        NodeSelector allowed = storageClass.allowedTopologies();
        List<StorageCapacity> space = capacities;
        return !storageClass.provisioner().equals(NO_PROVISIONER)
                && (allowed == null || host.spec().surelyMatches(allowed))
                && (space == null
                        || host.spec()
                                .surely(labels -> space.stream()
                                        .anyMatch(capacity -> capacity.nodes().matches(labels))));
    }

    @Override
    public String summary() {
        return "storage class " + storageClass.name() + " has no volume for the node";
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        return summary() + host.spec().zoneDoubt();
    }
}
