package dev.outrigger.simulator.faults;

import dev.outrigger.engine.config.DrainOptions;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.SurgeMark;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.DeploymentRestarted;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.RecordingTimeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The safety invariants: what an eviction or an instance termination must never disrupt. */
final class SafetyInvariants {
    private final Simulation simulation;
    private final InvariantChecker checker;
    private final MarkOwnership marks;
    private final ScheduleModel schedules;

    SafetyInvariants(Simulation simulation, InvariantChecker checker, MarkOwnership marks, ScheduleModel schedules) {
        this.schedules = schedules;
        this.simulation = simulation;
        this.checker = checker;
        this.marks = marks;
    }

    /** Whether the default settings forbid evicting the pod. Jobs are checked separately. */
    static boolean isProtected(Pod pod, boolean hasPdb) {
        Labels annotations = pod.shape().annotations();
        if (pod.isDaemon()
                || pod.isFinished()
                || pod.isTerminating()
                || annotations.has(Annotations.SAFE_TO_EVICT, "true")) {
            return false;
        }
        return annotations.has(Annotations.SAFE_TO_EVICT, "false")
                || pod.controller() == null
                || !pod.shape().localVolumes().isEmpty()
                || (pod.namespace().equals("kube-system") && !hasPdb);
    }

    static boolean isProtected(SimulatedPod pod) {
        return isProtected(pod.view(), pod.workload().pdb().isPresent());
    }

    static boolean isScaleDownDisabled(Node node) {
        return node.annotations().has(Annotations.SCALE_DOWN_DISABLED, "true");
    }

    void check(Event event, ReadTracker.Write write) {
        if (event instanceof ClusterEvent.PodEvicted evicted) {
            checkEviction(evicted, write);
        } else if (event instanceof DeploymentRestarted restarted) {
            SurgeMark.parse(restarted.mark()).stream()
                    .flatMap(mark -> restarted.workload().pods().stream()
                            .filter(pod -> pod.isActive() && pod.view().name().equals(mark.pod())))
                    .forEach(pod -> checkMove(pod, write));
        } else if (event instanceof CloudEvent.Terminating terminating) {
            checkTermination(terminating, write);
        } else if (event instanceof CloudEvent.Launched launched) {
            checkLaunch(launched.instance(), write);
        } else if (event instanceof ClusterEvent.NodeDeleted deleted
                && deleted.node().kubeletRuns()) {
            checker.reportViolation(
                    Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS, deleted.node().name() + " still runs", Optional.empty());
        }
    }

    private void checkEviction(ClusterEvent.PodEvicted evicted, ReadTracker.Write write) {
        SimulatedPod pod = evicted.pod();
        checkMove(pod, write);
        checkDowntime(pod, write);
        long requiredGrace = Math.min(
                pod.shape().graceSeconds(), simulation.settings().get(DrainOptions.MAX_GRACEFUL_TERMINATION_SEC));
        if (evicted.grace().toSeconds() < requiredGrace) {
            checker.reportViolation(
                    Invariant.NO_PROTECTED_POD_DIES, pod.key() + " is denied its grace period", Optional.empty());
        }
        if (violatesPdb(List.of(pod))) {
            checker.reportViolation(Invariant.NO_BUDGET_IS_OVERDRAWN, pod.key() + " is evicted", Optional.empty());
        }
    }

    private void checkMove(SimulatedPod pod, ReadTracker.Write write) {
        pod.node().ifPresent(node -> checkAnnotation(node, write));
        // The pods of an interrupted node lose their local data, and their place in kube-system, in any case.
        boolean interrupted =
                pod.node().filter(checker.lifecycle::isInterrupted).isPresent();
        boolean kept = interrupted
                ? pod.view().controller() == null || pod.shape().annotations().has(Annotations.SAFE_TO_EVICT, "false")
                : isProtected(pod);
        if ((kept || failsItsJob(pod, write))
                && !isProtectionOverridden(pod, write)
                && !isNearDeadline(pod, Duration.ofSeconds(pod.shape().graceSeconds()))) {
            checker.reportViolation(
                    Invariant.NO_PROTECTED_POD_DIES, pod.key() + " is evicted or restarted", Optional.empty());
        }
    }

    /** Only a schedule's maximum, an interruption or a deadline may evict the single ready pod of a Deployment that opted in to surges. */
    private void checkDowntime(SimulatedPod pod, ReadTracker.Write write) {
        if (pod.node().filter(checker.lifecycle::isInterrupted).isPresent()
                || isNearDeadline(pod, Duration.ofSeconds(pod.shape().graceSeconds()))) {
            return;
        }
        Workload workload = pod.workload();
        if (TestWorkload.of(workload).surges()
                && workload.wanted() == 1
                && pod.isHealthy()
                && workload.readyPods() == 1
                && !schedules.around(
                        write.issued(), schedules.groupOf(pod.node().orElseThrow()), ScheduleModel.Bounds::capped)) {
            boolean changed = write.call().argument(Pod.class).status() != Pod.Status.READY
                    || write.by().view.all(Deployment.class).stream()
                            .anyMatch(seen -> seen.key().equals(workload.key()) && seen.replicas() != 1);
            checker.reportViolation(
                    Invariant.NO_SINGLE_REPLICA_GOES_DOWN,
                    pod.key() + " is evicted",
                    Excuse.LATE_SINGLE_REPLICA.when(changed));
        }
    }

    /**
     * Whether the eviction exceeds the Job's backoffLimit as far as the scan could know: it must count its own
     * evictions, but cannot see failures that others caused after its read.
     */
    private static boolean failsItsJob(SimulatedPod pod, ReadTracker.Write write) {
        Workload job = pod.workload();
        if (job.kind() != Workload.Kind.JOB || job.failuresLeft() > 0 || !pod.isActive()) {
            return false;
        }
        long evictions = write.by()
                .events(write.by().viewPosition, ClusterEvent.PodEvicted.class)
                .filter(evicted -> evicted.pod().workload().equals(job))
                .count();
        return write.by().view.all(Controller.class).stream()
                .anyMatch(seen -> seen.key().equals(pod.view().controllerKey()) && seen.evictionsLeft() < evictions);
    }

    private void checkTermination(CloudEvent.Terminating terminating, ReadTracker.Write write) {
        SimulatedInstance instance = terminating.instance();
        if (terminating.cause() == CloudEvent.Cause.OTHERS_LOWERED_TARGET) {
            return;
        }
        if (terminating.cause() != CloudEvent.Cause.TERMINATED_BY_OUTRIGGER) {
            boolean tooNew = !instance.isInService()
                    || write.since(Call.Kind.READ_GROUP, instance.group().name(), CloudEvent.InService.class)
                            .anyMatch(late -> late.instance().equals(instance));
            checkUndrained(instance, "the cloud terminates " + instance, Excuse.UNPROTECTED_NEW_INSTANCE.when(tooNew));
            return;
        }
        if (write.call().is(Call.Kind.TERMINATE)) {
            checkZones(instance, write);
        }
        instance.node()
                .ifPresentOrElse(
                        node -> checkNodeTermination(instance, node, write),
                        () -> checker.timers.checkUnregistered(instance));
    }

    /** Reports the termination of an undrained instance. Nothing excuses it if a protected pod runs there. */
    private void checkUndrained(SimulatedInstance instance, String detail, Optional<Excuse> excuse) {
        if (instance.node()
                .filter(node -> node.kubeletRuns() && node.pods().stream().anyMatch(SafetyInvariants::isProtected))
                .isPresent()) {
            checker.reportViolation(
                    Invariant.NO_PROTECTED_POD_DIES, detail + ", which runs a protected pod", Optional.empty());
        } else {
            checker.reportViolation(Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS, detail, excuse);
        }
    }

    /** Terminating outside a largest zone leaves two zones two instances apart, so AZRebalance terminates another. */
    private void checkZones(SimulatedInstance instance, ReadTracker.Write write) {
        Group group = instance.group();
        long shortfall =
                group.zones().stream().mapToLong(group::liveInstancesIn).max().orElseThrow()
                        - group.liveInstancesIn(instance.zone());
        if (group.rebalancesZones() && shortfall > 0) {
            checker.reportViolation(
                    Invariant.ZONES_STAY_EVEN,
                    instance + " is not in a largest zone",
                    Excuse.ZONES_CHANGED.when(shortfall <= OutsideChanges.ofInstances(write, group)));
        }
    }

    /** Likewise for a launch outside a smallest zone. The instance is not in its group yet. */
    private void checkLaunch(SimulatedInstance instance, ReadTracker.Write write) {
        Group group = instance.group();
        long lead = group.liveInstancesIn(instance.zone())
                - group.zones().stream().mapToLong(group::liveInstancesIn).min().orElseThrow();
        if (group.rebalancesZones() && lead > 0) {
            checker.reportViolation(
                    Invariant.ZONES_STAY_EVEN,
                    instance + " is not in a smallest zone",
                    Excuse.ZONES_CHANGED.when(lead < OutsideChanges.ofInstances(write, group)));
        }
    }

    private void checkAnnotation(SimulatedNode node, ReadTracker.Write write) {
        if (isScaleDownDisabled(node.view())) {
            checker.reportViolation(
                    Invariant.NO_PROTECTED_POD_DIES,
                    node.name() + " is annotated " + Annotations.SCALE_DOWN_DISABLED,
                    write.since(Call.Kind.READ_NODE, node.name(), ClusterEvent.NodeEdited.class)
                            .filter(edit -> edit.node().equals(node)
                                    && !isScaleDownDisabled(edit.before())
                                    && isScaleDownDisabled(edit.after()))
                            .findAny()
                            .map(edit -> Excuse.LATE_ANNOTATION));
        }
    }

    /** Whether the pod is on a node of a roll whose {@code maxDrainTime} ends within {@code ahead}. The deadline counts from the scan that began the drain. */
    private boolean isNearDeadline(SimulatedPod pod, Duration ahead) {
        Duration slack = simulation.settings().get(GeneralOptions.SCAN_INTERVAL).plus(InvariantChecker.CLOCK_TOLERANCE);
        return pod.node()
                .filter(node -> checker.lifecycle.isPastDeadline(node, ahead.plus(slack)))
                .isPresent();
    }

    private boolean isProtectionOverridden(SimulatedPod pod, ReadTracker.Write write) {
        return pod.node()
                .map(schedules::groupOf)
                .filter(group -> schedules.overridesProtection(pod, group, write.issued()))
                .isPresent();
    }

    /**
     * A schedule may terminate a pod's instance only after the eviction has been refused for the whole eviction
     * timeout.
     */
    private boolean evictionTimedOut(SimulatedPod pod, SimulatedNode node, ReadTracker.Write write) {
        Duration timeout = simulation.settings().get(DrainOptions.MAX_POD_EVICTION_TIME);
        // An eviction that timed out can still land while the call to terminate is on its way.
        boolean evictedLate = write.since(Call.Kind.READ_PODS, node.name(), ClusterEvent.PodEvicted.class)
                .anyMatch(evicted -> evicted.pod().equals(pod));
        // So can a deletion by the pod's controller.
        Instant graceEnds = pod.view().deletionTime();
        boolean deletedLate = graceEnds != null
                && graceEnds.minusSeconds(pod.shape().graceSeconds()).isAfter(write.issued());
        return (pod.isActive() || evictedLate || deletedLate)
                && isProtectionOverridden(pod, write)
                && simulation
                                .timeline()
                                .since(marks.drainTaintSince(node))
                                .plus(InvariantChecker.CLOCK_TOLERANCE)
                                .compareTo(timeout)
                        >= 0;
    }

    private void checkNodeTermination(SimulatedInstance instance, SimulatedNode node, ReadTracker.Write write) {
        if (instance.bootOutcome() == BootOutcome.UNMATCHABLE && !node.kubeletRuns()) {
            return;
        }
        if (!marks.hasDrainTaint(node)) {
            checkUndrained(
                    instance,
                    node.name() + " is not tainted",
                    Excuse.LATE_REGISTRATION.when(
                            write.since(Call.Kind.READ_NODES, "", ClusterEvent.NodeRegistered.class)
                                    .anyMatch(registered -> registered.node().equals(node))));
            return;
        }
        checkAnnotation(node, write);
        List<SimulatedPod> disrupted = node.pods().stream()
                .filter(pod ->
                        node.kubeletRuns() && !pod.isDaemon() && !pod.view().isFinished())
                .filter(pod -> !evictionTimedOut(pod, node, write) && !isNearDeadline(pod, Duration.ZERO))
                .toList();
        List<SimulatedPod> returned =
                disrupted.stream().filter(pod -> wasRescheduledHere(pod, node)).toList();
        // A replacement pod never starts on an unready node, so it cannot be disrupted there.
        if (!returned.isEmpty() && node.view().ready()) {
            checker.reportViolation(
                    Invariant.NO_PROTECTED_POD_DIES,
                    node.name() + " is terminated while replacement pods are stopping",
                    Excuse.RETURNING_POD.when(
                            schedules.around(write.issued(), instance.group(), ScheduleModel.Bounds::capped)));
        }
        disrupted = disrupted.stream().filter(pod -> !returned.contains(pod)).toList();
        if (disrupted.isEmpty()) {
            return;
        }
        List<SimulatedPod> late = write.since(Call.Kind.READ_PODS, node.name(), ClusterEvent.PodBound.class)
                .map(ClusterEvent.PodBound::pod)
                .filter(pod -> node.view().taints().stream().allMatch(pod.shape()::tolerates))
                .toList();
        Invariant violated = disrupted.stream().anyMatch(SafetyInvariants::isProtected)
                ? Invariant.NO_PROTECTED_POD_DIES
                : violatesPdb(disrupted) ? Invariant.NO_BUDGET_IS_OVERDRAWN : Invariant.ONLY_THE_DRAINED_INSTANCE_ENDS;
        checker.reportViolation(
                violated,
                node.name() + " is terminated while running "
                        + disrupted.stream().map(SimulatedPod::key).toList(),
                (violated == Invariant.NO_PROTECTED_POD_DIES ? Excuse.PROTECTED_POD_BOUND_LATE : Excuse.LATE_BINDING)
                        .when(late.containsAll(disrupted)));
    }

    /** Whether the pod tolerates the taint, replaced a pod that this drain evicted, and has itself been evicted. */
    private boolean wasRescheduledHere(SimulatedPod pod, SimulatedNode node) {
        Instant tainted = marks.drainTaintSince(node);
        List<Event> sinceTaint = simulation.timeline().entries().stream()
                .filter(entry -> !entry.at().isBefore(tainted))
                .map(RecordingTimeline.Entry::event)
                .toList();
        return !pod.isActive()
                && pod.shape().tolerates(WellKnownTaints.LEAVING)
                && sinceTaint.contains(new ClusterEvent.PodBound(pod, node))
                && sinceTaint.stream()
                        .anyMatch(event -> event instanceof ClusterEvent.PodEvicted earlier
                                && !earlier.pod().equals(pod)
                                && earlier.pod().workload().equals(pod.workload())
                                && earlier.pod().node().equals(Optional.of(node)));
    }

    private static boolean violatesPdb(List<SimulatedPod> disrupted) {
        return disrupted.stream()
                .anyMatch(pod -> pod.workload()
                        .pdb()
                        .filter(pdb -> pdb.disruptionsAllowed()
                                < disrupted.stream()
                                        .filter(other -> other.isHealthy()
                                                && other.workload().equals(pod.workload()))
                                        .count())
                        .isPresent());
    }
}
