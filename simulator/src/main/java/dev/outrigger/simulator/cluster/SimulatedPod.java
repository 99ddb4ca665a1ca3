package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pod and its lifecycle state. */
public final class SimulatedPod {
    final Workload workload;
    final String name;
    final PodShape shape;
    Pod.Status status = Pod.Status.PENDING;

    /** The node that the scheduler chose. The pod uses its resources before the binding is visible. */
    @Nullable
    SimulatedNode node;

    boolean bound;

    @Nullable
    Instant deletionTime;

    @Nullable
    DeletionCost deletionCost;

    /** The pod's position in creation order. */
    final long serial;

    /** Where a real pod's random UID would sort. */
    final long uidOrder;

    /** Has a meaning only while the pod is Ready. */
    Instant readySince;

    private final @Nullable Owner owner;
    final String uid;
    private final Instant created;

    SimulatedPod(Workload workload, String name, PodShape shape, long serial, long uidOrder, Instant created) {
        this.workload = workload;
        this.name = name;
        this.shape = shape;
        this.serial = serial;
        this.uid = "uid-" + serial;
        this.uidOrder = uidOrder;
        this.created = created;
        this.readySince = created;
        this.owner = workload.owner(this);
    }

    public Workload workload() {
        return workload;
    }

    public String key() {
        return workload.namespace() + "/" + name;
    }

    public Instant created() {
        return created;
    }

    public PodShape shape() {
        return shape;
    }

    public Optional<SimulatedNode> node() {
        return bound ? Optional.ofNullable(node) : Optional.empty();
    }

    /** Whether the pod is Ready and not terminating, which is what a PDB counts as healthy. */
    public boolean isHealthy() {
        return status == Pod.Status.READY && deletionTime == null;
    }

    /** Whether the pod is neither finished nor terminating. */
    public boolean isActive() {
        return status != Pod.Status.FINISHED && deletionTime == null;
    }

    public boolean isDaemon() {
        return workload.kind() == Workload.Kind.DAEMON_SET;
    }

    /** The pod as the API server reports it. */
    public Pod view() {
        return new Pod(
                workload.namespace(),
                name,
                uid,
                created(),
                workload.podLabels,
                shape,
                workload.volumeZone == null ? List.of() : List.of(name),
                owner,
                bound && node != null ? node.name() : null,
                null,
                status,
                deletionTime,
                null,
                deletionCost,
                Labels.NONE,
                null);
    }

    boolean hasOwnerOf(SimulatedPod other) {
        return Objects.equals(owner, other.owner);
    }

    boolean exists() {
        return workload.pods.contains(this);
    }
}
