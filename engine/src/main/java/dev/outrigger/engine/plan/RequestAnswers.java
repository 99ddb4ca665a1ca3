package dev.outrigger.engine.plan;

import dev.outrigger.engine.cluster.CapacityRequests;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.ProvisioningRequest.Condition;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The conditions that each ProvisioningRequest should have after this decision. */
final class RequestAnswers {
    private RequestAnswers() {}

    /** The requests whose conditions change. After an incomplete read none does, since capacity is then unknown. */
    static List<ProvisioningRequest> of(ClusterSnapshot snapshot, List<PodDecision> pods) {
        ClusterState cluster = snapshot.cluster();
        List<ProvisioningRequest> changed = new ArrayList<>();
        Map<String, PodDecision> unserved = new HashMap<>();
        for (PodDecision pod : cluster.requests().open().isEmpty() ? List.<PodDecision>of() : pods) {
            if (pod.pod().isRequested() && pod.verdict() == PodDecision.Verdict.NO_GROUP) {
                unserved.putIfAbsent(pod.pod().controllerKey(), pod);
            }
        }
        for (CapacityRequests.Open open :
                cluster.objects().gaps().isEmpty() ? cluster.requests().open() : List.<CapacityRequests.Open>of()) {
            ProvisioningRequest request = open.request();
            ProvisioningRequest accepted = request.with(new Condition(
                    ProvisioningRequest.ACCEPTED, true, "Accepted", "Outrigger handles this request", cluster.now()));
            ProvisioningRequest answered = answer(
                            open,
                            snapshot.pendingPods().requested().fitsReadyNodes(open),
                            unserved.get(ProvisioningRequest.KIND + "/" + request.key()),
                            cluster.now())
                    .map(accepted::with)
                    .orElse(accepted);
            if (!answered.equals(request)) {
                changed.add(answered);
            }
        }
        return changed;
    }

    private static Optional<Condition> answer(
            CapacityRequests.Open open, boolean fits, @Nullable PodDecision unserved, Instant now) {
        Condition provisioned = new Condition(
                ProvisioningRequest.PROVISIONED,
                true,
                "CapacityIsFound",
                "ready nodes have capacity for all pods",
                now);
        return Optional.ofNullable(
                switch (open.stage()) {
                    case BOOKED -> null;
                    case BOOKING_OVER ->
                        new Condition(
                                ProvisioningRequest.BOOKING_EXPIRED,
                                true,
                                "CapacityReservationTimeExpired",
                                "the capacity is no longer kept free",
                                now);
                    case FAILED -> new Condition(ProvisioningRequest.FAILED, true, "Refused", open.why(), now);
                    case STUCK ->
                        new Condition(ProvisioningRequest.PROVISIONED, false, "CannotBePlanned", open.why(), now);
                    case CHECKING ->
                        fits ? provisioned : notFound(open, "the ready nodes lack capacity for some pods", now);
                    case LAUNCHING ->
                        fits
                                ? provisioned
                                : unserved == null
                                        ? new Condition(
                                                ProvisioningRequest.PROVISIONED,
                                                false,
                                                "NodesAreStarting",
                                                "nodes for all pods are on their way",
                                                now)
                                        : notFound(
                                                open,
                                                unserved.reasons().stream()
                                                        .limit(3)
                                                        .map(Reason::message)
                                                        .collect(Collectors.joining("; ")),
                                                now);
                });
    }

    private static Condition notFound(CapacityRequests.Open open, String why, Instant now) {
        boolean giveUp = open.request().parameters().has("noRetry", "true");
        return new Condition(
                giveUp ? ProvisioningRequest.FAILED : ProvisioningRequest.PROVISIONED,
                giveUp,
                "CapacityIsNotFound",
                why,
                now);
    }
}
