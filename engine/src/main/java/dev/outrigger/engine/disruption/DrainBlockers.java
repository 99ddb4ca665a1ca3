package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.DrainClass;
import dev.outrigger.engine.cluster.Workloads;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules by which a single pod blocks its node's drain, regardless of other pods and nodes. */
public final class DrainBlockers {
    private static final Set<String> KNOWN_CONTROLLERS =
            Set.of("ReplicaSet", "ReplicationController", "StatefulSet", "Job");

    private final Workloads workloads;
    private final Settings settings;
    private final Instant now;

    public DrainBlockers(Workloads workloads, Settings settings, Instant now) {
        this.workloads = workloads;
        this.settings = settings;
        this.now = now;
    }

    public static Optional<Reason> annotationOn(Node node) {
        return Stream.of(Annotations.SCALE_DOWN_DISABLED, Annotations.DO_NOT_DISRUPT)
                .filter(key -> node.annotations().has(key, "true"))
                .findFirst()
                .map(key -> ReasonCode.SCALE_DOWN_DISABLED_ANNOTATION
                        .because("the node is annotated " + key)
                        .withFix("Remove the annotation " + key + "."));
    }

    /**
     * Why these pods block a drain. An {@code overridden} pod blocks it only through an annotation that protects the
     * pod.
     */
    public List<Reason> of(List<Pod> pods, Predicate<Pod> overridden) {
        List<Reason> reasons = new ArrayList<>(0);
        for (Pod pod : pods) {
            DrainClass drainClass = workloads.drainClass(pod);
            if (!drainClass.isWorkload()) {
                continue;
            }
            protection(pod, reasons);
            doNotDisrupt(pod, reasons);
            if (drainClass == DrainClass.EXPENDABLE || overridden.test(pod)) {
                continue;
            }
            if (!isSafeToEvict(pod)) {
                ownership(pod, reasons);
                systemPod(pod, reasons);
                gang(pod, reasons);
                localStorage(pod, reasons);
            }
            // These rules mean that no replacement pod could run, so safe-to-evict does not override them.
            if (drainClass == DrainClass.MOVES) {
                controller(pod, reasons);
                unmodelled(pod, reasons);
                reasons.addAll(workloads.surges().blockers(pod));
            }
        }
        return reasons;
    }

    /** Whether the pod should run for as long as it can on a node that is going away: it is protected, or nothing would replace it. */
    public boolean keepsToTheEnd(Pod pod) {
        List<Reason> reasons = new ArrayList<>(0);
        protection(pod, reasons);
        doNotDisrupt(pod, reasons);
        return !reasons.isEmpty() || (pod.controller() == null && !isSafeToEvict(pod));
    }

    /** The blockers that not even {@code maxDrainTime} overrides, because the pod's replacement might have nowhere to run. */
    public List<Reason> despiteDeadline(List<Pod> pods) {
        List<Reason> reasons = new ArrayList<>(0);
        pods.stream()
                .filter(pod -> workloads.drainClass(pod) == DrainClass.MOVES)
                .forEach(pod -> unmodelled(pod, reasons));
        return reasons;
    }

    /** Whether a pod blocks the drain by a rule that reads only the pod, and so still applies after other reads have
     * failed.
     */
    boolean blockByOwnSpec(List<Pod> pods) {
        List<Reason> reasons = new ArrayList<>(0);
        for (Pod pod : pods) {
            DrainClass drainClass = workloads.drainClass(pod);
            if (drainClass.isWorkload()) {
                protection(pod, reasons);
                doNotDisrupt(pod, reasons);
                if (drainClass != DrainClass.EXPENDABLE && !isSafeToEvict(pod)) {
                    ownership(pod, reasons);
                    localStorage(pod, reasons);
                }
            }
        }
        return !reasons.isEmpty();
    }

    /** Whether the pod's annotations, or its lack of a controller, keep it on its node for as long as it runs. */
    public static boolean neverMoves(Pod pod) {
        List<Reason> reasons = new ArrayList<>(0);
        protection(pod, reasons);
        return !reasons.isEmpty()
                || pod.shape().annotations().has(Annotations.DO_NOT_DISRUPT, "true")
                || (pod.controller() == null && !isSafeToEvict(pod));
    }

    private static boolean isSafeToEvict(Pod pod) {
        return pod.shape().annotations().has(Annotations.SAFE_TO_EVICT, "true");
    }

    private static void protection(Pod pod, List<Reason> reasons) {
        String value = pod.shape().annotations().get(Annotations.SAFE_TO_EVICT);
        if ("false".equalsIgnoreCase(value) || "on-completion".equals(value)) {
            reasons.add(about(
                    pod, ReasonCode.NOT_SAFE_TO_EVICT_ANNOTATION, "is annotated safe-to-evict: \"" + value + "\""));
        }
    }

    private void doNotDisrupt(Pod pod, List<Reason> reasons) {
        String value = pod.shape().annotations().get(Annotations.DO_NOT_DISRUPT);
        if (value == null) {
            return;
        }
        boolean lasting = value.equalsIgnoreCase("true");
        if (lasting || isWithin(value, pod.started())) {
            reasons.add(about(
                            pod,
                            ReasonCode.NOT_SAFE_TO_EVICT_ANNOTATION,
                            "is annotated " + Annotations.DO_NOT_DISRUPT + ": \"" + value + "\"")
                    .withFix((lasting ? "Wait for the pod to finish" : "Wait until the pod has run for " + value)
                            + ", or remove the annotation " + Annotations.DO_NOT_DISRUPT + "."));
        }
    }

    /** As in Karpenter, a pod that has not started is within any duration, and an invalid duration protects nothing. */
    private boolean isWithin(String duration, @Nullable Instant started) {
        try {
            Duration length = Durations.parse(duration);
            return !length.isZero() && (started == null || now.isBefore(started.plus(length)));
        } catch (BadInputException noDuration) {
            return false;
        }
    }

    private void ownership(Pod pod, List<Reason> reasons) {
        Owner owner = pod.controller();
        if (owner == null) {
            reasons.add(about(pod, ReasonCode.NOT_REPLICATED, "has no controller, so nothing would replace it"));
        } else if (!isKnown(owner) && settings.get(ScaleDownOptions.SKIP_NODES_WITH_CUSTOM_CONTROLLER_PODS)) {
            reasons.add(about(
                            pod,
                            ReasonCode.NOT_REPLICATED,
                            "belongs to the custom controller " + owner.kind() + " " + owner.name())
                    .withFix("If that controller replaces its pods, annotate them " + Annotations.SAFE_TO_EVICT
                            + ": \"true\", or set skipNodesWithCustomControllerPods to false."));
        }
    }

    private void systemPod(Pod pod, List<Reason> reasons) {
        if (pod.isSystem()
                && settings.get(ScaleDownOptions.SKIP_NODES_WITH_SYSTEM_PODS)
                && workloads.pdbs(pod).isEmpty()
                && settings.get(ScaleDownOptions.BLOCKING_SYSTEM_POD_TIMEOUT)
                        .map(timeout -> now.isBefore(pod.created().plus(timeout)))
                        .orElse(true)) {
            reasons.add(about(
                    pod, ReasonCode.UNMOVABLE_KUBE_SYSTEM_POD, "is in kube-system and has no PodDisruptionBudget"));
        }
    }

    /** The other members would wait, or fail, until the evicted one ran again. */
    private void gang(Pod pod, List<Reason> reasons) {
        workloads
                .gangOf(pod)
                .map(group -> "PodGroup " + group.name())
                .or(() -> Optional.ofNullable(pod.shape().annotations().get(Annotations.CONSUMES_REQUEST))
                        .map(request -> "ProvisioningRequest " + request))
                .ifPresent(gang -> reasons.add(
                        about(pod, ReasonCode.GANG_MEMBER, "runs together with the other pods of " + gang)));
    }

    private void localStorage(Pod pod, List<Reason> reasons) {
        if (pod.shape().localVolumes().isEmpty() || !settings.get(ScaleDownOptions.SKIP_NODES_WITH_LOCAL_STORAGE)) {
            return;
        }
        String listed =
                Objects.requireNonNullElse(pod.shape().annotations().get(Annotations.SAFE_TO_EVICT_LOCAL_VOLUMES), "");
        List<String> waived =
                Arrays.stream(listed.split(",")).map(String::strip).toList();
        List<String> blocking = pod.shape().localVolumes().stream()
                .filter(volume -> !waived.contains(volume))
                .toList();
        if (!blocking.isEmpty()) {
            reasons.add(about(
                    pod,
                    ReasonCode.LOCAL_STORAGE_REQUESTED,
                    "keeps data on the node in " + String.join(", ", blocking)));
        }
    }

    private void controller(Pod pod, List<Reason> reasons) {
        Owner owner = pod.controller();
        if (owner == null || !isKnown(owner)) {
            return;
        }
        Controller controller = workloads.controller(pod);
        if (controller == null) {
            reasons.add(about(
                    pod,
                    ReasonCode.CONTROLLER_NOT_FOUND,
                    "belongs to " + owner.kind() + " " + owner.name() + ", which does not exist"));
            return;
        }
        if (controller.pinnedNode() != null && controller.pinnedNode().equals(pod.nodeName())) {
            reasons.add(about(
                    pod,
                    ReasonCode.PINNED_TO_NODE,
                    "would come back to this node, which the template of " + owner.kind() + " " + owner.name()
                            + " names"));
        }
        int least = settings.get(ScaleDownOptions.MIN_REPLICA_COUNT);
        if (controller.replicas() < least && owner.kind().startsWith("Replica")) {
            reasons.add(about(
                    pod,
                    ReasonCode.MIN_REPLICAS_REACHED,
                    "is one of " + Words.count(controller.replicas(), "replica") + ", and minReplicaCount is "
                            + least));
        }
    }

    private void unmodelled(Pod pod, List<Reason> reasons) {
        for (String dependency : workloads.unmodelled(pod)) {
            reasons.add(about(
                    pod,
                    ReasonCode.NOT_MODELLED,
                    "depends on " + dependency + ", so Outrigger cannot tell where it could run"));
        }
        String scheduler = pod.shape().schedulerName();
        if (!scheduler.equals(PodShape.DEFAULT_SCHEDULER)
                && !settings.get(GeneralOptions.COMPATIBLE_SCHEDULERS).contains(scheduler)) {
            reasons.add(about(
                    pod,
                    ReasonCode.NOT_MODELLED,
                    "is placed by the scheduler " + scheduler + ", whose rules Outrigger does not know"));
        }
    }

    private static boolean isKnown(Owner owner) {
        return owner.builtIn() && KNOWN_CONTROLLERS.contains(owner.kind());
    }

    private static Reason about(Pod pod, ReasonCode code, String predicate) {
        return code.about(pod.key(), "pod " + pod.key() + " " + predicate);
    }
}
