package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.ProvisioningRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ProvisioningRequests that are Outrigger's to answer, each with the pods that stand for what it asks. */
public final class CapacityRequests {
    /** As in Cluster Autoscaler. */
    public static final Duration BOOKING = Duration.ofMinutes(10);

    private static final Duration LIFETIME = Duration.ofDays(7);

    /** For one request. All of them together get twice as many, and later ones wait. */
    private static final int MOST_PODS = 10_000;

    public enum Stage {
        /** It is provisioned, and its capacity is kept free for the pods that are still to come. */
        BOOKED,
        /** It asks whether the ready nodes have the capacity. */
        CHECKING,
        LAUNCHING,
        BOOKING_OVER,
        /** Something that it needs is missing for now. */
        STUCK,
        FAILED
    }

    /** {@code why} explains the last two stages. */
    public record Open(ProvisioningRequest request, Stage stage, List<Pod> pods, String why) {}

    private final List<Open> open = new ArrayList<>();
    private final Map<String, Pod> templates = new HashMap<>();
    private final Map<String, ProvisioningRequest> byKey = new HashMap<>();

    CapacityRequests(Cluster cluster, Workloads workloads, Instant now) {
        cluster.all(PodTemplate.class)
                .forEach(template -> templates.put(template.pod().key(), template.pod()));
        cluster.all(ProvisioningRequest.class).stream()
                .filter(CapacityRequests::isOurs)
                .forEach(request -> byKey.put(request.key(), request));
        Map<String, Long> consumers = byKey.isEmpty()
                ? Map.of()
                : cluster.pods().stream()
                        .filter(pod -> requestOf(pod) != null)
                        .collect(Collectors.groupingBy(CapacityRequests::keyOf, Collectors.counting()));
        long left = 2L * MOST_PODS;
        for (ProvisioningRequest request : byKey.values().stream()
                .filter(any -> any.since(ProvisioningRequest.FAILED).isEmpty()
                        && any.since(ProvisioningRequest.BOOKING_EXPIRED).isEmpty())
                .sorted(Comparator.comparing((ProvisioningRequest any) ->
                                any.since(ProvisioningRequest.PROVISIONED).isEmpty())
                        .thenComparing(ProvisioningRequest::created)
                        .thenComparing(ProvisioningRequest::key))
                .toList()) {
            Open next = judge(request, consumers.getOrDefault(request.key(), 0L), left, workloads, now);
            left -= next.pods().size();
            open.add(next);
        }
    }

    /** Those that are booked come first, and then the oldest. */
    public List<Open> open() {
        return open;
    }

    public List<Pod> pods() {
        return open.stream().flatMap(request -> request.pods().stream()).toList();
    }

    /** Why a pod that names a request gets no node of its own. Once nodes were launched for the request, it does, in case one of them has gone. */
    public Optional<Reason> againstLaunchingFor(Pod pod) {
        return Optional.ofNullable(requestOf(pod))
                .filter(request -> request.className().equals(ProvisioningRequest.CHECK_CAPACITY)
                        || request.since(ProvisioningRequest.PROVISIONED).isEmpty())
                .map(request -> ReasonCode.AWAITS_REQUEST.about(
                        request.key(), "it gets its capacity through ProvisioningRequest " + request.key()));
    }

    private @Nullable ProvisioningRequest requestOf(Pod pod) {
        return byKey.isEmpty() || !pod.shape().annotations().has(Annotations.CONSUMES_REQUEST)
                ? null
                : byKey.get(keyOf(pod));
    }

    private static String keyOf(Pod consumer) {
        return consumer.namespace() + "/" + consumer.shape().annotations().get(Annotations.CONSUMES_REQUEST);
    }

    /** Other classes, such as GKE's queued provisioning, have controllers of their own, and so has a request that names a processor. */
    private static boolean isOurs(ProvisioningRequest request) {
        return List.of(ProvisioningRequest.CHECK_CAPACITY, ProvisioningRequest.ATOMIC)
                        .contains(request.className())
                && !request.parameters().has("processorInstance");
    }

    private Open judge(ProvisioningRequest request, long consumers, long left, Workloads workloads, Instant now) {
        Optional<Instant> provisioned = request.since(ProvisioningRequest.PROVISIONED);
        long count = request.podSets().stream()
                .mapToLong(ProvisioningRequest.PodSet::count)
                .sum();
        if (provisioned.filter(time -> !now.isBefore(time.plus(BOOKING))).isPresent()) {
            return new Open(request, Stage.BOOKING_OVER, List.of(), "");
        }
        if (provisioned.isEmpty()
                && (count > MOST_PODS || request.podSets().stream().anyMatch(set -> set.count() < 1) || count == 0)) {
            return new Open(
                    request,
                    Stage.FAILED,
                    List.of(),
                    "a request must be for 1 to " + MOST_PODS + " pods, and each pod set for at least one");
        }
        if (provisioned.isEmpty() && now.isAfter(request.created().plus(LIFETIME))) {
            return new Open(
                    request, Stage.FAILED, List.of(), "it was not provisioned within " + Durations.format(LIFETIME));
        }
        Optional<String> obstacle = count > left
                ? Optional.of("earlier requests are answered first")
                : request.podSets().stream()
                        .flatMap(set -> obstacleOf(request.namespace() + "/" + set.template(), workloads))
                        .findFirst();
        if (obstacle.isPresent()) {
            return new Open(request, provisioned.isPresent() ? Stage.BOOKED : Stage.STUCK, List.of(), obstacle.get());
        }
        Stage stage = provisioned.isPresent()
                ? Stage.BOOKED
                : request.className().equals(ProvisioningRequest.ATOMIC) ? Stage.LAUNCHING : Stage.CHECKING;
        return new Open(
                request,
                stage,
                podsOf(request).skip(provisioned.isPresent() ? consumers : 0).toList(),
                "");
    }

    private Stream<String> obstacleOf(String template, Workloads workloads) {
        Pod pod = templates.get(template);
        return pod == null
                ? Stream.of("PodTemplate " + template + " was not found")
                : workloads.unmodelled(pod).stream()
                        .map(dependency -> "its pods depend on " + dependency + ", which Outrigger cannot simulate");
    }

    private Stream<Pod> podsOf(ProvisioningRequest request) {
        Owner owner = new Owner(ProvisioningRequest.KIND, request.name(), false);
        return IntStream.range(0, request.podSets().size()).boxed().flatMap(set -> {
            Pod template = Objects.requireNonNull(templates.get(
                    request.namespace() + "/" + request.podSets().get(set).template()));
            return IntStream.range(0, request.podSets().get(set).count())
                    .mapToObj(index -> request.name() + "-" + set + "-" + index)
                    .map(name -> new Pod(
                            request.namespace(),
                            name,
                            ProvisioningRequest.KIND + "/" + request.namespace() + "/" + name,
                            request.created(),
                            template.labels(),
                            template.shape(),
                            template.claims(),
                            owner,
                            null,
                            null,
                            Pod.Status.UNSCHEDULABLE,
                            null));
        });
    }
}
