package dev.outrigger.engine.model;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pod.
 *
 * @param claims names of its PersistentVolumeClaims; an ephemeral volume's claim is named {@code <pod>-<volume>}
 * @param deletionTime when its grace period ends, if it is being deleted
 * @param started its {@code status.startTime}; kept only for a pod with {@link Annotations#DO_NOT_DISRUPT}
 * @param deletionCost absent if it has none. It is no part of the shape, since it differs between replicas
 * @param generatedClaims the ResourceClaim that was made for each of its {@link PodShape#resourceClaims} from a template
 * @param unschedulableSince when the scheduler first found no node for it, if its status says
 */
public record Pod(
        String namespace,
        String name,
        String uid,
        Instant created,
        Labels labels,
        PodShape shape,
        List<String> claims,
        @Nullable Owner controller,
        @Nullable String nodeName,
        @Nullable String nominatedNode,
        Status status,
        @Nullable Instant deletionTime,
        @Nullable Instant started,
        @Nullable DeletionCost deletionCost,
        Labels generatedClaims,
        @Nullable Instant unschedulableSince)
        implements ClusterObject {

    /** A pod with none of the fields that few pods have. */
    public Pod(
            String namespace,
            String name,
            String uid,
            Instant created,
            Labels labels,
            PodShape shape,
            List<String> claims,
            @Nullable Owner controller,
            @Nullable String nodeName,
            @Nullable String nominatedNode,
            Status status,
            @Nullable Instant deletionTime) {
        this(
                namespace,
                name,
                uid,
                created,
                labels,
                shape,
                claims,
                controller,
                nodeName,
                nominatedNode,
                status,
                deletionTime,
                null,
                null,
                Labels.NONE,
                null);
    }

    public enum Status {
        /** Phase Pending: either the scheduler has not tried it yet, or it is bound and starting. */
        PENDING,
        /** Unbound, with the condition {@code PodScheduled=False} for the reason {@code Unschedulable}. */
        UNSCHEDULABLE,
        /** Past phase Pending, without the condition {@code Ready=True}. */
        UNREADY,
        READY,
        /** Phase Succeeded or Failed. */
        FINISHED
    }

    /** A pod that does not exist, but for which the plan reserves capacity. */
    public static Pod placeholder(
            String namespace, String name, Labels labels, PodShape shape, @Nullable Owner controller) {
        return new Pod(
                namespace,
                name,
                "",
                Instant.EPOCH,
                labels,
                shape,
                List.of(),
                controller,
                null,
                null,
                Status.PENDING,
                null);
    }

    /** A placeholder that mounts these PersistentVolumeClaims. */
    public Pod withClaims(List<String> value) {
        return new Pod(
                namespace,
                name,
                uid,
                created,
                labels,
                shape,
                value,
                controller,
                nodeName,
                nominatedNode,
                status,
                deletionTime);
    }

    /** Whether the pod does not exist, and stands for one that a {@link ProvisioningRequest} asks capacity for. */
    public boolean isRequested() {
        return controller != null && controller.kind().equals(ProvisioningRequest.KIND);
    }

    /** The {@link Controller#key()} of its controller; empty if it has none. */
    public String controllerKey() {
        return controller == null ? "" : controller.kind() + "/" + namespace + "/" + controller.name();
    }

    public String key() {
        return namespace + "/" + name;
    }

    public boolean isDaemon() {
        return (controller != null && controller.kind().equals("DaemonSet"))
                || shape.annotations().has(Annotations.DAEMONSET_POD, "true");
    }

    /** DaemonSet and static pods are tied to their node, so a drain does not reschedule them. */
    public boolean belongsToNode() {
        return shape.mirror() || isDaemon();
    }

    /** Whether anything besides taints and resources limits the nodes that the pod can run on. */
    public boolean restrictsItsNodes() {
        return !claims.isEmpty()
                || !shape.resourceClaims().isEmpty()
                || !shape.nodeSelector().isEmpty()
                || shape.nodeAffinity() != null
                || !shape.hostPorts().isEmpty()
                || !shape.affinity().isEmpty()
                || !shape.antiAffinity().isEmpty()
                || !shape.spread().isEmpty();
    }

    public boolean isSystem() {
        return namespace.equals("kube-system");
    }

    /** Whether the pod stands for headroom, or for a daemon pod of a node that does not exist yet. */
    public boolean isPlaceholder() {
        return uid.isEmpty() && nodeName == null && created.equals(Instant.EPOCH) && status == Status.PENDING;
    }

    public boolean isFinished() {
        return status == Status.FINISHED;
    }

    public boolean isTerminating() {
        return deletionTime != null;
    }

    /** Whether the claim is that of a generic ephemeral volume, which is deleted with the pod. */
    public boolean ownsClaim(String claim) {
        return shape.ephemeralVolumes().stream().anyMatch(volume -> claim.equals(name + "-" + volume));
    }
}
