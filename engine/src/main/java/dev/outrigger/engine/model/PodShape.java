package dev.outrigger.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a pod's spec that decisions need and that replicas share. Readers intern shapes, because the engine's
 * cost grows with the number of distinct shape objects.
 *
 * @param requests the sum that {@link PodResources} gives, without the {@code pods} resource
 * @param nodeAffinity absent for a bound DaemonSet pod, whose affinity only names its node
 * @param mayPreempt false under {@code preemptionPolicy: Never}
 * @param gated it has scheduling gates
 * @param unmodelled its dependencies that the engine cannot simulate, as phrases such as "an inline azureDisk volume"
 * @param localVolumes names of its hostPath and disk-backed emptyDir volumes
 * @param ephemeralVolumes names of its generic ephemeral volumes, each of which has a claim
 * @param schedulingGroup the name of its {@link SchedulingGroup}
 * @param mirror it mirrors a static pod
 * @param annotations only those that {@link Annotations#matters} accepts
 */
public record PodShape(
        Resources requests,
        Labels nodeSelector,
        @Nullable NodeSelector nodeAffinity,
        List<Toleration> tolerations,
        List<HostPort> hostPorts,
        List<AffinityTerm> affinity,
        List<AffinityTerm> antiAffinity,
        List<SpreadConstraint> spread,
        int priority,
        boolean mayPreempt,
        boolean gated,
        String schedulerName,
        List<String> unmodelled,
        List<String> localVolumes,
        List<String> ephemeralVolumes,
        List<PodResourceClaim> resourceClaims,
        List<InlineDisk> inlineDisks,
        Preferences preferences,
        @Nullable String schedulingGroup,
        long graceSeconds,
        boolean mirror,
        Labels annotations) {
    public static final String DEFAULT_SCHEDULER = "default-scheduler";

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        return builder()
                .requests(requests)
                .nodeSelector(nodeSelector)
                .nodeAffinity(nodeAffinity)
                .tolerations(tolerations)
                .hostPorts(hostPorts)
                .affinity(affinity)
                .antiAffinity(antiAffinity)
                .spread(spread)
                .priority(priority)
                .mayPreempt(mayPreempt)
                .gated(gated)
                .schedulerName(schedulerName)
                .unmodelled(unmodelled)
                .localVolumes(localVolumes)
                .ephemeralVolumes(ephemeralVolumes)
                .resourceClaims(resourceClaims)
                .inlineDisks(inlineDisks)
                .preferences(preferences)
                .schedulingGroup(schedulingGroup)
                .graceSeconds(graceSeconds)
                .mirror(mirror)
                .annotations(annotations);
    }

    public boolean tolerates(Taint taint) {
        return tolerations.stream().anyMatch(toleration -> toleration.tolerates(taint));
    }

    /** Starts from Kubernetes' defaults. */
    public static final class Builder {
        private Resources requests = Resources.NONE;
        private Labels nodeSelector = Labels.NONE;
        private @Nullable NodeSelector nodeAffinity;
        private List<Toleration> tolerations = List.of();
        private List<HostPort> hostPorts = List.of();
        private List<AffinityTerm> affinity = List.of();
        private List<AffinityTerm> antiAffinity = List.of();
        private List<SpreadConstraint> spread = List.of();
        private int priority;
        private boolean mayPreempt = true;
        private boolean gated;
        private String schedulerName = DEFAULT_SCHEDULER;
        private List<String> unmodelled = List.of();
        private List<String> localVolumes = List.of();
        private List<String> ephemeralVolumes = List.of();
        private List<PodResourceClaim> resourceClaims = List.of();
        private List<InlineDisk> inlineDisks = List.of();
        private Preferences preferences = Preferences.NONE;
        private @Nullable String schedulingGroup;
        private long graceSeconds = 30;
        private boolean mirror;
        private Labels annotations = Labels.NONE;

        private Builder() {}

        public Builder requests(Resources value) {
            requests = value;
            return this;
        }

        public Builder nodeSelector(Labels value) {
            nodeSelector = value;
            return this;
        }

        public Builder nodeAffinity(@Nullable NodeSelector value) {
            nodeAffinity = value;
            return this;
        }

        public Builder tolerations(List<Toleration> value) {
            tolerations = value;
            return this;
        }

        public Builder hostPorts(List<HostPort> value) {
            hostPorts = value;
            return this;
        }

        public Builder affinity(List<AffinityTerm> value) {
            affinity = value;
            return this;
        }

        public Builder antiAffinity(List<AffinityTerm> value) {
            antiAffinity = value;
            return this;
        }

        public Builder spread(List<SpreadConstraint> value) {
            spread = value;
            return this;
        }

        public Builder priority(int value) {
            priority = value;
            return this;
        }

        public Builder mayPreempt(boolean value) {
            mayPreempt = value;
            return this;
        }

        public Builder gated(boolean value) {
            gated = value;
            return this;
        }

        public Builder schedulerName(String value) {
            schedulerName = value;
            return this;
        }

        public Builder unmodelled(List<String> value) {
            unmodelled = value;
            return this;
        }

        public Builder localVolumes(List<String> value) {
            localVolumes = value;
            return this;
        }

        public Builder ephemeralVolumes(List<String> value) {
            ephemeralVolumes = value;
            return this;
        }

        public Builder resourceClaims(List<PodResourceClaim> value) {
            resourceClaims = value;
            return this;
        }

        public Builder inlineDisks(List<InlineDisk> value) {
            inlineDisks = value;
            return this;
        }

        public Builder preferences(Preferences value) {
            preferences = value;
            return this;
        }

        public Builder schedulingGroup(@Nullable String value) {
            schedulingGroup = value;
            return this;
        }

        public Builder graceSeconds(long value) {
            graceSeconds = value;
            return this;
        }

        public Builder mirror(boolean value) {
            mirror = value;
            return this;
        }

        public Builder annotations(Labels value) {
            annotations = value;
            return this;
        }

        public PodShape build() {
            return new PodShape(
                    requests,
                    nodeSelector,
                    nodeAffinity,
                    tolerations,
                    hostPorts,
                    affinity,
                    antiAffinity,
                    spread,
                    priority,
                    mayPreempt,
                    gated,
                    schedulerName,
                    unmodelled,
                    localVolumes,
                    ephemeralVolumes,
                    resourceClaims,
                    inlineDisks,
                    preferences,
                    schedulingGroup,
                    graceSeconds,
                    mirror,
                    annotations);
        }
    }
}
