package dev.outrigger.engine.ports;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ProvisioningRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The Kubernetes API server. Reads throw {@link dev.outrigger.engine.model.ServiceException}, or {@link
 * dev.outrigger.engine.model.BadInputException} for bad credentials or a missing permission. Writes do not throw.
 */
public interface ClusterApi {
    /**
     * The UIDs of the unschedulable pods, from one indexed request that the server answers from its cache. A tick with
     * nothing to do makes no other request.
     */
    List<String> unschedulablePods(Deadline deadline);

    /**
     * Reads the whole cluster from the server's cache. The result is no older than {@code lastVersion} (empty at
     * first), unless the server itself was rolled back. Throws if nodes or pods cannot be read; any other failure is
     * listed in {@link Cluster#gaps}.
     */
    Cluster read(String lastVersion, Deadline deadline);

    /** A consistent read of one node. Empty if there is no such node. */
    Optional<LiveNode> node(String name, Deadline deadline);

    /** A consistent read of the pods that are bound to a node, or with an empty name of those that have none. */
    List<Pod> podsOn(String nodeName, Deadline deadline);

    /** A consistent read of all nodes, to confirm that an instance never registered. */
    List<Node> nodes(Deadline deadline);

    /** Applies the whole edit in one patch. The refusal is retryable if the node has changed since {@code seen}. */
    Outcome edit(LiveNode seen, NodeEdit edit, Deadline deadline);

    /** Calls the Eviction API, with the pod's UID as a precondition. */
    Eviction evict(Pod pod, Duration grace, Deadline deadline);

    /**
     * Sets the mark in the pod template, or removes it if null, which starts a rollout. The refusal is retryable if the
     * Deployment has changed since {@code seen}.
     */
    Outcome restart(Deployment seen, @Nullable String mark, Deadline deadline);

    /**
     * Sets Outrigger's deletion cost on the pod, or removes it if null. A cost that someone else has set, even since the
     * pod was read, stays as it is, and the call counts as accepted, as it does for a pod that is gone.
     */
    Outcome setDeletionCost(Pod pod, @Nullable Integer cost, Deadline deadline);

    /** Deletes the Node object, with its UID as a precondition. A node that is already gone counts as accepted. */
    Outcome deleteNode(Node node, Deadline deadline);

    /** Writes the request's conditions, unless it has changed since it was read. */
    Outcome setConditions(ProvisioningRequest request, Deadline deadline);
}
