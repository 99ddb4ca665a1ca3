package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.PoolRequest;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The halts in effect for one scan, with their reasons. They determine what the scan may do. */
public record Permissions(Map<Halt, List<Reason>> halts) {
    /** A launch that was under way when the state was lost arrives within the two further minutes, or has expired. */
    private static final Duration UNTIL_ALL_ARE_LISTED = PoolRequest.LISTING_DELAY.plus(ConsistencyDelay.LENGTH);

    static Permissions of(Cluster cluster, ClusterHealth health, State state, Settings settings, Instant now) {
        return new Permissions(Map.of(
                Halt.STATE_LOST,
                lostState(state, now),
                Halt.PAUSED,
                pauses(Pause.EVERYTHING, "all scaling", cluster, settings),
                Halt.SCALE_UP_PAUSED,
                pauses(Pause.SCALE_UP, "scale-up", cluster, settings),
                Halt.SCALE_DOWN_PAUSED,
                pauses(Pause.SCALE_DOWN, "scale-down", cluster, settings),
                Halt.OTHER_AUTOSCALER,
                otherAutoscalers(cluster, settings, now),
                Halt.OUTAGE,
                health.outage(),
                Halt.INCOMPLETE_READ,
                cluster.gaps().stream().map(ReasonCode.INCOMPLETE_READ::because).toList()));
    }

    public boolean allow(Permission permission) {
        return blockers(permission).isEmpty();
    }

    /** Why the scan lacks the permission; empty if it has it. */
    public List<Reason> blockers(Permission permission) {
        return reasonsOf(permission.forbiddenBy());
    }

    public boolean has(Halt halt) {
        return !reasonsOf(List.of(halt)).isEmpty();
    }

    List<Reason> notices() {
        return reasonsOf(List.of(Halt.values()));
    }

    private List<Reason> reasonsOf(List<Halt> some) {
        List<Reason> reasons = new ArrayList<>(0);
        for (Halt halt : some) {
            reasons.addAll(halts.getOrDefault(halt, List.of()));
        }
        return reasons;
    }

    private static List<Reason> pauses(Pause scope, String what, Cluster cluster, Settings settings) {
        List<Reason> reasons = new ArrayList<>();
        if (settings.get(GeneralOptions.PAUSED) == scope) {
            reasons.add(ReasonCode.PAUSED.because(what + " is paused: the setting paused is " + scope));
        }
        for (Namespace namespace : cluster.all(Namespace.class)) {
            if (namespace.name().equals("kube-system")
                    && Pause.ofAnnotation(namespace.annotations().get(Annotations.PAUSED)) == scope) {
                reasons.add(ReasonCode.PAUSED.because(
                        what + " is paused: the kube-system namespace is annotated " + Annotations.PAUSED));
            }
        }
        return reasons;
    }

    private static List<Reason> lostState(State state, Instant now) {
        for (PoolMemory pool : state.pools().values()) {
            Instant lostAt = pool.stateLostAt();
            if (lostAt != null && Duration.between(lostAt, now).abs().compareTo(UNTIL_ALL_ARE_LISTED) < 0) {
                return List.of(ReasonCode.STATE_LOST.because(
                        "the state is new and node pools have launched before, so nothing is launched until "
                                + lostAt.plus(UNTIL_ALL_ARE_LISTED) + ", when the cloud lists all their instances"));
            }
        }
        return List.of();
    }

    private static List<Reason> otherAutoscalers(Cluster cluster, Settings settings, Instant now) {
        if (settings.get(GeneralOptions.IGNORE_RIVALS)) {
            return List.of();
        }
        boolean onGke = settings.get(ProviderOptions.PROVIDER) == ProviderName.GKE;
        return OtherAutoscaler.runningIn(cluster, onGke, now).stream()
                .map(other -> ReasonCode.OTHER_AUTOSCALER_RUNNING.about(
                        other.name(),
                        other.kind() + " " + other.name()
                                + " shows that another autoscaler runs, so Outrigger only observes"))
                .toList();
    }
}
