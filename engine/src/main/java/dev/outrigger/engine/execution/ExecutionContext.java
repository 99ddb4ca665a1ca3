package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.state.Action;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What every step of one acting scan works with. */
public record ExecutionContext(
        ClusterApi api,
        NodeGroups cloud,
        Settings settings,
        Clock clock,
        TimeLimit timeLimit,
        Cluster cluster,
        GroupListing listing,
        Plan plan,
        StateWriter writer) {
    private static final Duration OLDEST_READ = Duration.ofSeconds(45);

    /** Long enough to build a client and sign in, and too short for a node to start. */
    private static final Duration REQUEST_LIFETIME = Duration.ofSeconds(15);

    Instant now() {
        return clock.instant();
    }

    Deadline deadline() {
        return timeLimit.forCalls();
    }

    /** Runs a step and records a failure as postponed, so that one failing group or node does not stop the others. */
    boolean attempt(String group, String subject, Runnable step) {
        timeLimit.throwIfTooLateToWrite();
        try {
            step.run();
            return true;
        } catch (ServiceException | BadInputException failure) {
            writer.logAction(Action.Kind.POSTPONED, group, subject, 1, String.valueOf(failure.getMessage()));
            return false;
        }
    }

    Optional<NodeGroup> listed(String group) {
        return listing.groups().stream()
                .filter(candidate -> candidate.name().equals(group))
                .findFirst();
    }

    boolean may(Permission permission) {
        return plan.permissions().allow(permission);
    }

    /**
     * The deadline for a change in the cloud that rests on a check begun at {@code checkBegan}. An invocation can be frozen for minutes and still be
     * within its own deadline. A node can start and receive pods in that time. So this throws if the check is old, and the request expires soon.
     */
    Deadline deadlineAfterCheck(Instant checkBegan) {
        Deadline deadline = timeLimit.forWrite();
        Instant now = now();
        if (now.isAfter(checkBegan.plus(OLDEST_READ))) {
            throw new ServiceException(
                    "the last check is more than " + OLDEST_READ.toSeconds() + " s old, so the next scan repeats it");
        }
        return deadline.withExpiry(() -> Duration.between(now(), now.plus(REQUEST_LIFETIME)));
    }
}
