package dev.outrigger.engine.scan;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.execution.ExecutionContext;
import dev.outrigger.engine.execution.Executor;
import dev.outrigger.engine.execution.StateWriter;
import dev.outrigger.engine.execution.TimeLimit;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.Interruption;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Totals;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One invocation: lease, read, decide, store the commands, execute, store the result and release, publish, record. */
public final class Scan {
    /** The lease outlasts the deadline by this much, to allow for clock skew and calls that take effect late. */
    static final Duration LEASE_MARGIN = Duration.ofSeconds(45);

    private record Observation(Instant began, Inputs inputs, Plan plan) {
        /**
         * Uses the time from before the reads, so that timers do not count time during which the invocation was frozen.
         */
        State stateToStore() {
            return plan.state().withCadence(plan.state().cadence().scannedAt(began));
        }
    }

    private final Ports ports;
    private final Settings settings;
    private final Invocation invocation;
    private final TimeLimit time;
    private final StateWriter writer;
    private final NodeGroups cloud;

    private Scan(Ports ports, Settings settings, Invocation invocation) {
        this.ports = ports;
        this.settings = settings;
        this.invocation = invocation;
        time = new TimeLimit(invocation.deadline());
        writer = new StateWriter(
                ports.store(), ports.store().load(invocation.deadline()), invocation.clock(), invocation.deadline());
        cloud = GroupsAndPools.of(ports.groups(), settings, writer.state());
    }

    public static ScanResult run(Ports ports, Settings settings, Invocation invocation) {
        return run(ports, settings, invocation, List.of());
    }

    /** A scan that first takes note of these interruptions. An acting one stores them with its lease, so only one that yields or throws may not have. */
    public static ScanResult run(Ports ports, Settings settings, Invocation invocation, List<Interruption> received) {
        Scan scan = new Scan(ports, settings, invocation);
        scan.writer.change(state -> state.noting(received, scan.now()));
        try {
            return invocation.mode() == Mode.ACT ? scan.act() : scan.observeOnly();
        } catch (StateWriter.Superseded superseded) {
            return new ScanResult.Yielded("another invocation wrote the state first");
        }
    }

    private ScanResult act() {
        Lease held = heldLease();
        if (held != null) {
            return new ScanResult.Yielded("another invocation holds the lease until " + held.until());
        }
        Lease lease = new Lease(
                invocation.id(), now().plus(invocation.deadline().remaining()).plus(LEASE_MARGIN));
        store(state -> state.withLease(lease));

        Observation seen = observeOrRelease();
        Plan plan = seen.plan();
        writer.change(unused -> seen.stateToStore());
        Executor executor = new Executor(new ExecutionContext(
                ports.cluster(),
                cloud,
                settings,
                invocation.clock(),
                time.forPlanOf(plan.now(), settings, invocation.clock()),
                seen.inputs().cluster(),
                seen.inputs().groups(),
                plan,
                writer));
        executor.recordIntent();
        Optional<Reason> outOfTime;
        try {
            outOfTime = executor.act();
            // If the scan is killed before this write, its expired lease makes the next tick run a scan.
            boolean again = outOfTime.isPresent() || writer.wantsAnotherScan();
            Totals totals = completed(seen, outOfTime).finished().totals();
            store(state -> state.withLease(null)
                    .withTotals(totals)
                    .withCadence(again ? state.cadence().wakingAt(plan.now()) : state.cadence()));
        } catch (ServiceException | BadInputException | StateWriter.Superseded failure) {
            // The state could not be stored, but what was done in the cloud and the cluster belongs in the history.
            if (!writer.actions().isEmpty()) {
                record(completed(seen, Optional.empty()));
            }
            throw failure;
        }
        ScanResult.Completed result = completed(seen, outOfTime);
        return record(result.mode() == Mode.ACT && outOfTime.isEmpty() ? publish(result) : result);
    }

    private ScanResult.Completed completed(Observation seen, Optional<Reason> outOfTime) {
        Plan plan = seen.plan();
        return new ScanResult.Completed(
                plan.permissions().allow(Permission.PUBLISH) ? Mode.ACT : Mode.OBSERVE,
                seen.inputs(),
                plan,
                writer.actions(),
                Lists.join(plan.notices(), writer.denials(), outOfTime.stream().toList()),
                writer.state());
    }

    private ScanResult observeOnly() {
        Observation seen = observe();
        if (invocation.mode() == Mode.OBSERVE && heldLease() == null) {
            try {
                store(unused -> seen.stateToStore().withLease(null));
            } catch (StateWriter.Superseded superseded) {
                // The invocation that wrote first stored equivalent timers, and the plan is still valid.
            }
        }
        ScanResult.Completed result = new ScanResult.Completed(
                invocation.mode(),
                seen.inputs(),
                seen.plan(),
                List.of(),
                seen.plan().notices(),
                writer.state());
        return invocation.mode() == Mode.OBSERVE ? record(result) : result;
    }

    /** After a long stall everything is read again, or the nodes that were starting would all seem to be overdue. */
    private Observation observe() {
        Observation first = readAndDecide();
        return ConsistencyDelay.isRunning(first.began(), first.plan().now()) ? first : readAndDecide();
    }

    /** The cloud is read after the cluster, so that every node that was seen has its instance in the listing. */
    private Observation readAndDecide() {
        Instant began = now();
        Cluster cluster = ports.cluster().read(writer.state().cadence().clusterVersion(), time.forCalls());

        GroupListing groups = cloud.list(cluster.nodes(), time.forCalls());
        if (invocation.mode() != Mode.DRY_RUN) {
            writer.change(state -> LostState.noted(state, cloud, settings, now(), time.forCalls()));
        }
        writer.change(state -> Prices.refreshed(state, groups, cloud::price, settings, now(), time.forCalls()));
        Inputs inputs = new Inputs(cluster, groups, writer.state(), settings, now());
        return new Observation(began, inputs, inputs.decide());
    }

    /** Releases the lease if a read fails, so that the next tick can retry without waiting for the lease to expire. */
    private Observation observeOrRelease() {
        try {
            return observe();
        } catch (ServiceException | BadInputException failure) {
            try {
                store(state -> state.withLease(null).withCadence(state.cadence().wakingAt(now())));
            } catch (ServiceException | StateWriter.Superseded secondFailure) {
                failure.addSuppressed(secondFailure);
            }
            throw failure;
        }
    }

    private ScanResult.Completed record(ScanResult.Completed result) {
        try {
            ports.recorder().record(result.finished(), invocation.deadline());
            return result;
        } catch (ServiceException | BadInputException failure) {
            Reason notice =
                    ReasonCode.HISTORY_NOT_WRITTEN.because("the history could not be written: " + failure.getMessage());
            return result.amended(List.of(), Lists.join(result.notices(), List.of(notice)));
        }
    }

    private ScanResult.Completed publish(ScanResult.Completed result) {
        try {
            ports.publisher().publish(result.report(), settings, time.forCalls());
            return result;
        } catch (ServiceException | BadInputException failure) {
            Reason notice = ReasonCode.CONFIGURATION.because(
                    "events and status could not be published: " + failure.getMessage());
            return result.amended(List.of(), Lists.join(result.notices(), List.of(notice)));
        }
    }

    private void store(UnaryOperator<State> change) {
        writer.change(change);
        writer.save();
    }

    private @Nullable Lease heldLease() {
        Lease lease = writer.state().lease();
        return lease != null && lease.isHeldAt(now()) ? lease : null;
    }

    private Instant now() {
        return invocation.clock().instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
