package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Pod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pod in the {@link Room}: where it is, or where the plan puts it. */
public final class Tenant {
    private final Pod pod;
    private final Needs needs;
    final List<Attachment> attachments;

    @Nullable
    Host host;

    boolean planned;

    Tenant(Pod pod, Needs needs, List<Attachment> attachments) {
        this.pod = pod;
        this.needs = needs;
        this.attachments = attachments;
    }

    public Pod pod() {
        return pod;
    }

    public Needs needs() {
        return needs;
    }

    public @Nullable Host host() {
        return host;
    }

    /** Whether it is the plan, and not the scheduler, that put it on its host. */
    public boolean isPlanned() {
        return planned;
    }

    /** Another pod just like it, such as the same DaemonSet's on another new node. */
    public Tenant twin() {
        return new Tenant(pod, needs, attachments);
    }
}
