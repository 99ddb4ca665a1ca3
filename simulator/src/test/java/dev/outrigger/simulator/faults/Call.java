package dev.outrigger.simulator.faults;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Eviction;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.ports.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;

/** One call from the scan to a port. An {@link Interceptor} may delay it, change it, answer it or forward it. */
public record Call(Kind kind, List<Object> arguments, Function<List<Object>, Object> service) {
    public enum Kind {
        LOAD(StateStore.class, "load"),
        POLL(ClusterApi.class, "unschedulablePods"),
        READ_CLUSTER(ClusterApi.class, "read"),
        READ_NODE(ClusterApi.class, "node"),
        READ_PODS(ClusterApi.class, "podsOn"),
        READ_NODES(ClusterApi.class, "nodes"),
        LIST_GROUPS(NodeGroups.class, "list"),
        READ_GROUP(NodeGroups.class, "read"),
        CHECK_TERMINATE(NodeGroups.class, "checkTerminate"),
        READ_CATALOG(NodePools.class, "catalog"),
        LIST_INSTANCES(NodePools.class, "instances"),
        READ_POOL(NodePools.class, "instancesOf"),
        CHECK_EARLIER_LAUNCHES(NodePools.class, "hasLaunchedBefore"),
        PREPARE(NodePools.class, "prepare"),
        CHECK_TERMINATE_INSTANCE(NodePools.class, "checkTerminate"),
        SAVE(StateStore.class, "save"),
        EDIT(ClusterApi.class, "edit"),
        EVICT(ClusterApi.class, "evict"),
        RESTART(ClusterApi.class, "restart"),
        SET_DELETION_COST(ClusterApi.class, "setDeletionCost"),
        DELETE_NODE(ClusterApi.class, "deleteNode"),
        PROTECT(NodeGroups.class, "setScaleInProtection"),
        REPLACE(NodeGroups.class, "replace"),
        RESIZE(NodeGroups.class, "resize"),
        LAUNCH_IN_ZONE(NodeGroups.class, "launchInZone"),
        TERMINATE(NodeGroups.class, "terminate"),
        /** One launch in a node pool. A batch is split, so that each of its calls can meet its own fault. */
        LAUNCH(NodePools.class, "launch"),
        TERMINATE_INSTANCE(NodePools.class, "terminate");

        private final Class<?> port;
        private final String method;

        Kind(Class<?> port, String method) {
            this.port = port;
            this.method = method;
        }

        static Optional<Kind> of(Class<?> port, String method) {
            for (Kind kind : values()) {
                if (kind.port == port && kind.method.equals(method)) {
                    return Optional.of(kind);
                }
            }
            return Optional.empty();
        }

        public boolean writes() {
            return compareTo(SAVE) >= 0;
        }

        /** Whether the call changes the cluster or the cloud. */
        public boolean acts() {
            return compareTo(SAVE) > 0;
        }
    }

    public Object send() {
        return service.apply(arguments);
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    /** The first argument of that type. */
    public <T> T argument(Class<T> type) {
        for (Object argument : arguments) {
            if (type.isInstance(argument)) {
                return type.cast(argument);
            }
        }
        throw new NoSuchElementException(kind + " has no " + type.getSimpleName());
    }

    public Call with(int index, Object argument) {
        List<Object> changed = new ArrayList<>(arguments);
        changed.set(index, argument);
        return new Call(kind, changed, service);
    }

    /** The node, pod, Deployment, group, instance or token that the call addresses, or empty. */
    public String subject() {
        return switch (kind) {
            case READ_NODE, READ_PODS, READ_GROUP, READ_POOL -> argument(String.class);
            case PREPARE -> argument(LaunchRequest.class).token();
            case LAUNCH -> (String) argument(List.class).get(0);
            case CHECK_TERMINATE_INSTANCE, TERMINATE_INSTANCE ->
                argument(Instance.class).id();
            case EDIT -> argument(LiveNode.class).node().name();
            case DELETE_NODE -> argument(Node.class).name();
            case RESTART -> argument(Deployment.class).key();
            case EVICT, SET_DELETION_COST -> argument(Pod.class).key();
            case CHECK_TERMINATE, PROTECT, REPLACE, RESIZE, LAUNCH_IN_ZONE, TERMINATE ->
                argument(NodeGroup.class).name();
            default -> "";
        };
    }

    /** The adapter's result when the service throttles the call. */
    public Object throttled() {
        return failure(new Outcome.Refused("rate exceeded", true), "rate exceeded");
    }

    /** Whether the cloud refuses the call as too late, when its clock is {@code lag} behind the invocation's. */
    public boolean hasExpired(Duration lag) {
        return argument(Deadline.class)
                .expiry()
                .filter(expiry -> expiry.remaining().plus(lag).isNegative())
                .isPresent();
    }

    /** The adapter's result when the request has expired. */
    public Object expired() {
        return failure(new Outcome.Refused("the request has expired", true), "the request has expired");
    }

    /** The adapter's result when the call times out. */
    public Object timedOut() {
        return failure(new Outcome.Unknown("timed out"), "timed out");
    }

    private Object failure(Outcome outcome, String message) {
        if (!kind.acts() && !is(Kind.CHECK_TERMINATE) && !is(Kind.CHECK_TERMINATE_INSTANCE)) {
            throw new ServiceException(this + ": " + message);
        }
        if (is(Kind.LAUNCH)) {
            return List.of(new LaunchResult.Failed(outcome));
        }
        return is(Kind.EVICT) ? new Eviction(Eviction.Result.UNAVAILABLE, message) : outcome;
    }

    @Override
    public String toString() {
        return (kind + " " + subject()).strip();
    }
}
