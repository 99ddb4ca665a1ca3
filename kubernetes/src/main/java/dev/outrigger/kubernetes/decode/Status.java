package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Problem;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.Resources;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code status} of any kind. */
final class Status {
    /** Nearly every pod or controller has these, so their times are not parsed. */
    private static final Set<String> ROUTINE_CONDITIONS = Set.of(
            "Initialized", "ContainersReady", "PodScheduled", "PodReadyToStartContainers", "Available", "Progressing");

    private static final Set<String> REQUEST_CONDITIONS = Set.of(
            ProvisioningRequest.ACCEPTED,
            ProvisioningRequest.PROVISIONED,
            ProvisioningRequest.BOOKING_EXPIRED,
            ProvisioningRequest.FAILED,
            "CapacityRevoked");

    List<Problem> problems = List.of();
    String phase = "";
    boolean ready;

    @Nullable
    Instant readySince;

    @Nullable
    Instant started;

    boolean networkUnavailable;
    boolean unschedulable;
    boolean resizeInfeasible;

    @Nullable
    Instant unschedulableSince;

    /** The resources that the kubelet has allocated to the pod as a whole. */
    Resources podHeld = Resources.NONE;

    Labels generatedClaims = Labels.NONE;

    ResourceClaim.@Nullable Allocation allocation;

    List<ProvisioningRequest.Condition> requestConditions = List.of();

    @Nullable
    String nominatedNode;

    /** The resources that the kubelet has allocated to each container, by name. */
    final Map<String, Resources> held = new HashMap<>();

    Resources capacity = Resources.NONE;
    Resources allocatable = Resources.NONE;
    int failed;
    int replicas;
    int updatedReplicas;
    int availableReplicas;
    long observedGeneration;
    int disruptionsAllowed;
    int currentHealthy;
    int desiredHealthy;
    int expectedPods;

    void read(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "phase" -> phase = in.text();
                case "conditions" -> in.forEach(() -> readCondition(in));
                case "startTime" -> started = in.time();
                case "nominatedNodeName" -> nominatedNode = in.wordOrNull();
                case "resize" -> resizeInfeasible |= in.text().equals("Infeasible");
                case "containerStatuses", "initContainerStatuses" -> in.forEach(() -> readContainer(in));
                case "resources" -> podHeld = podHeld.max(in.at("requests", Cursor::resources, Resources.NONE));
                case "allocatedResources" -> podHeld = podHeld.max(in.resources());
                case "resourceClaimStatuses" -> in.forEach(() -> readGeneratedClaim(in));
                case "allocation" -> allocation = in.isNull() ? null : DeviceClaimSpec.allocation(in);
                case "capacity" -> capacity = in.resources();
                case "allocatable" -> allocatable = in.resources();
                case "failed" -> failed = in.integer(0);
                case "replicas" -> replicas = in.integer(0);
                case "updatedReplicas" -> updatedReplicas = in.integer(0);
                case "availableReplicas" -> availableReplicas = in.integer(0);

                case "observedGeneration" -> observedGeneration = in.number(0);
                case "disruptionsAllowed" -> disruptionsAllowed = in.integer(0);
                case "currentHealthy" -> currentHealthy = in.integer(0);
                case "desiredHealthy" -> desiredHealthy = in.integer(0);
                case "expectedPods" -> expectedPods = in.integer(0);
                default -> {}
            }
        }
    }

    Pod.Status ofPod(boolean bound) {
        return switch (phase) {
            case "Succeeded", "Failed" -> Pod.Status.FINISHED;
            case "Pending", "" -> !bound && unschedulable ? Pod.Status.UNSCHEDULABLE : Pod.Status.PENDING;
            default -> ready ? Pod.Status.READY : Pod.Status.UNREADY;
        };
    }

    private void readCondition(Cursor in) {
        String type = "";
        String state = "";
        String reason = "";
        String message = "";
        Instant since = null;
        for (String field : in.fields()) {
            switch (field) {
                case "type" -> type = in.text();
                case "status" -> state = in.text();
                case "reason" -> reason = in.text();
                case "lastTransitionTime" ->
                    since = ROUTINE_CONDITIONS.contains(type) && !(type.equals("PodScheduled") && !state.equals("True"))
                            ? null
                            : in.time();
                // Only peeked at, because messages do not belong in a snapshot.
                case "message" -> message = in.peek();
                default -> {}
            }
        }
        boolean holds = state.equalsIgnoreCase("True");
        if (REQUEST_CONDITIONS.contains(type)) {
            requestConditions = Lists.join(
                    requestConditions,
                    List.of(new ProvisioningRequest.Condition(
                            type, holds, reason, message, Objects.requireNonNullElse(since, Instant.EPOCH))));
        }
        switch (type) {
            case "Ready" -> {
                ready = holds;
                readySince = since;
            }
            case "NetworkUnavailable" -> networkUnavailable = holds;
            case "PodScheduled" -> {
                unschedulable = state.equalsIgnoreCase("False") && reason.equals("Unschedulable");
                unschedulableSince = unschedulable ? since : null;
            }
            case "PodResizePending" -> resizeInfeasible |= reason.equals("Infeasible");
            default -> {
                // A condition such as KernelReady reports a fault when it is false, and one such as KernelDeadlock when
                // it is true.
                boolean faulty =
                        (type.endsWith("Ready") || type.endsWith("Healthy")) ? state.equalsIgnoreCase("False") : holds;
                if (faulty && since != null && !ROUTINE_CONDITIONS.contains(type)) {
                    problems = Lists.join(problems, List.of(new Problem(type, since)));
                }
            }
        }
    }

    private void readGeneratedClaim(Cursor in) {
        String name = "";
        String claim = "";
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.word();
                case "resourceClaimName" -> claim = in.text();
                default -> {}
            }
        }
        generatedClaims = generatedClaims.with(name, claim);
    }

    private void readContainer(Cursor in) {
        String name = "";
        Resources amounts = Resources.NONE;
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.text();
                case "resources" -> amounts = amounts.max(in.at("requests", Cursor::resources, Resources.NONE));
                case "allocatedResources" -> amounts = amounts.max(in.resources());
                default -> {}
            }
        }
        if (!amounts.isEmpty()) {
            held.put(name, amounts);
        }
    }
}
