package dev.outrigger.engine.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A ProvisioningRequest of {@code autoscaling.x-k8s.io}, by which a queue such as Kueue asks for capacity for pods that do not exist yet.
 *
 * @param resourceVersion guards the write of its conditions
 */
public record ProvisioningRequest(
        String namespace,
        String name,
        String apiVersion,
        String resourceVersion,
        Instant created,
        String className,
        Labels parameters,
        List<PodSet> podSets,
        List<Condition> conditions)
        implements ClusterObject {
    public static final String KIND = "ProvisioningRequest";
    public static final String CHECK_CAPACITY = "check-capacity.autoscaling.x-k8s.io";
    public static final String ATOMIC = "best-effort-atomic-scale-up.autoscaling.x-k8s.io";

    public static final String ACCEPTED = "Accepted";
    public static final String PROVISIONED = "Provisioned";
    public static final String BOOKING_EXPIRED = "BookingExpired";
    public static final String FAILED = "Failed";

    /** So many pods of one {@link PodTemplate}. */
    public record PodSet(String template, int count) {}

    /** A condition of its status. */
    public record Condition(String type, boolean holds, String reason, String message, Instant since) {}

    public String key() {
        return namespace + "/" + name;
    }

    /** Since when the condition has been true. */
    public Optional<Instant> since(String type) {
        return conditions.stream()
                .filter(condition -> condition.type().equals(type) && condition.holds())
                .map(Condition::since)
                .findFirst();
    }

    /** Sets a condition. If its status and reason are as before, nothing changes, so that a message with new figures causes no write. */
    public ProvisioningRequest with(Condition next) {
        List<Condition> changed = new ArrayList<>();
        Instant since = next.since();
        for (Condition old : conditions) {
            if (!old.type().equals(next.type())) {
                changed.add(old);
            } else if (old.holds() == next.holds() && old.reason().equals(next.reason())) {
                return this;
            } else if (old.holds() == next.holds()) {
                since = old.since();
            }
        }
        changed.add(new Condition(next.type(), next.holds(), next.reason(), next.message(), since));
        return new ProvisioningRequest(
                namespace,
                name,
                apiVersion,
                resourceVersion,
                created,
                className,
                parameters,
                podSets,
                List.copyOf(changed));
    }
}
