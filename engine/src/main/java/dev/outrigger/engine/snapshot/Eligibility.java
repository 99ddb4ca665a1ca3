package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Why a pending pod triggers no scale-up, regardless of the node groups. */
final class Eligibility {
    private Eligibility() {}

    static List<Reason> reasonsAgainst(Pod pod, ClusterState cluster) {
        Settings settings = cluster.settings();
        Instant now = cluster.now();
        List<Reason> reasons = new ArrayList<>(0);
        PodShape shape = pod.shape();
        int cutoff = settings.get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF);
        if (shape.gated()) {
            reasons.add(ReasonCode.SCHEDULING_GATED.because("it waits for its scheduling gates to be removed"));
        } else if (pod.status() != Pod.Status.UNSCHEDULABLE) {
            reasons.add(ReasonCode.NOT_YET_JUDGED.because(shape.schedulerName() + " has not marked it unschedulable"));
        }
        if (shape.priority() < cutoff) {
            reasons.add(ReasonCode.EXPENDABLE.because(
                    "its priority " + shape.priority() + " is below the cutoff of " + cutoff));
        }
        if (pod.isDaemon()) {
            reasons.add(ReasonCode.DAEMONSET_POD.because("it belongs to one node, so no new node helps it"));
        }
        cluster.requests().againstLaunchingFor(pod).ifPresent(reasons::add);
        for (String dependency : cluster.workloads().unmodelled(pod)) {
            reasons.add(ReasonCode.NOT_MODELLED
                    .because("it depends on " + dependency + ", so Outrigger cannot tell whether a node would help")
                    .withFix("Add a node by hand."));
        }
        delayedUntil(pod, settings, now)
                .ifPresent(time -> reasons.add(ReasonCode.POD_TOO_YOUNG.because("it gets no new node before " + time
                        + ", when it is " + Durations.format(delay(pod, settings)) + " old")));
        return reasons;
    }

    /** Whether the pod takes no capacity from others, since the scheduler ignores it or would preempt it. */
    static boolean needsNoCapacity(Pod pod, Settings settings) {
        return pod.shape().gated()
                || pod.shape().priority() < settings.get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF);
    }

    /** When the pod will be old enough to trigger a scale-up; empty if it already is. */
    static Optional<Instant> delayedUntil(Pod pod, Settings settings, Instant now) {
        Duration delay = delay(pod, settings);
        return delay.isZero()
                ? Optional.empty()
                : Optional.of(pod.created().plus(delay)).filter(now::isBefore);
    }

    /** The annotation can only lengthen the general delay, and one that is not a duration is ignored. */
    private static Duration delay(Pod pod, Settings settings) {
        Duration general = settings.get(ScaleUpOptions.NEW_POD_SCALE_UP_DELAY);
        String own = pod.shape().annotations().get(Annotations.POD_SCALE_UP_DELAY);
        try {
            return own == null ? general : Collections.max(List.of(general, Durations.parse(own)));
        } catch (BadInputException notADuration) {
            return general;
        }
    }
}
