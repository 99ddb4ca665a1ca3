package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Pod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod in the {@link Placement}: where it is, or where the plan puts it. */
public final class PodInfo {
    private final Pod pod;
    private final PodConstraints constraints;
    final List<Attachment> attachments;

    @Nullable
    NodeInfo node;

    boolean assumed;

    /** The node that it runs on, wherever the plan moves it. */
    @Nullable
    NodeInfo home;

    /** Null until its {@link DeviceFilter} has given it devices on its node. */
    DeviceAllocator.@Nullable Grant devices;

    PodInfo(Pod pod, PodConstraints constraints, List<Attachment> attachments) {
        this.pod = pod;
        this.constraints = constraints;
        this.attachments = attachments;
    }

    public Pod pod() {
        return pod;
    }

    public PodConstraints constraints() {
        return constraints;
    }

    public @Nullable NodeInfo node() {
        return node;
    }

    /** The {@linkplain PodConstraints#score score} of the node that it runs on; the lowest possible if it has none. */
    public int scoreAtHome() {
        return home == null ? Integer.MIN_VALUE : constraints.score(home.spec());
    }

    /** Whether the plan put the pod on its node, as opposed to the scheduler. */
    public boolean isAssumed() {
        return assumed;
    }

    /** An identical, unassigned pod, such as the same DaemonSet's pod for another new node. */
    public PodInfo copy() {
        PodInfo copy = new PodInfo(pod, constraints, attachments);
        copy.home = home;
        return copy;
    }
}
