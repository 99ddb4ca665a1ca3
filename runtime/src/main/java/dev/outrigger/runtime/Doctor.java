package dev.outrigger.runtime;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.TemplateFact;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Diagnosable;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.GroupsAndPools;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.state.State;
import dev.outrigger.kubernetes.KubernetesCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks everything that a scan needs. It changes nothing, and goes on after a failed check. */
public final class Doctor {
    private final List<Check> checks = new ArrayList<>();

    private Doctor() {}

    public static List<Check> examine(
            Supplier<Setup> setup, Connector connector, @Nullable DocumentStore store, Deadline deadline) {
        Doctor doctor = new Doctor();
        doctor.attempt("configuration", "Fix the configuration.", setup)
                .ifPresent(valid -> doctor.diagnoseAdapters(valid, connector, store, deadline));
        if (store != null) {
            doctor.diagnose(store, deadline);
            doctor.attempt(
                            "state",
                            "Fix the cause that the message names.",
                            () -> new JsonStateStore(store).load(deadline))
                    .ifPresent(stored -> doctor.checks.add(Check.passed(
                            "state", store.location() + (stored.version() == null ? " is empty so far" : " opens"))));
        }
        return List.copyOf(doctor.checks);
    }

    private void diagnoseAdapters(Setup setup, Connector connector, @Nullable DocumentStore store, Deadline deadline) {
        checks.add(Check.passed("configuration", "is valid"));
        attempt(
                        "connection",
                        "Check the credentials, the network path and the provider's settings.",
                        () -> connector.connect(setup.settings(), deadline))
                .ifPresent(adapters -> {
                    if (adapters.cluster() instanceof KubernetesCluster cluster) {
                        checks.addAll(cluster.diagnose(setup.settings(), setup.mode() == Mode.ACT, deadline));
                    }
                    if (adapters.groups() instanceof Diagnosable groups) {
                        checks.addAll(
                                setup.mode() == Mode.ACT
                                        ? groups.diagnose(deadline)
                                        : groups.diagnoseObserver(deadline));
                    }
                    if (checks.stream().allMatch(Check::passed)) {
                        diagnosePlan(setup.settings(), adapters, store, deadline);
                    }
                });
    }

    /** Decides once. A wrong prediction of a group's next node fails no check, since only the operator can tell that it is wrong. */
    private void diagnosePlan(Settings settings, Adapters adapters, @Nullable DocumentStore store, Deadline deadline) {
        attempt("templates", "Fix the cause that the message names.", () -> {
                    Cluster cluster = adapters.cluster().read("", deadline);
                    State state = storedState(store, deadline);
                    return Report.of(new Inputs(
                            cluster,
                            GroupsAndPools.of(adapters.groups(), settings, state)
                                    .list(cluster.nodes(), deadline),
                            state,
                            settings,
                            Instant.now()));
                })
                .ifPresent(report -> {
                    checks.add(scaling(report, settings));
                    report.groups().stream()
                            .map(GroupReport::status)
                            .forEach(
                                    group -> checks.add(group.pool() == null ? nextNodeOf(group) : offeringsOf(group)));
                });
    }

    /** Another autoscaler has a check of its own. With no cloud configured, as when only permissions are checked, no group is expected. */
    private static Check scaling(Report report, Settings settings) {
        boolean expectsGroups = settings.get(ProviderOptions.PROVIDER) != ProviderName.STATIC;
        List<Reason> halts = report.halts().stream()
                .filter(halt -> halt.code() != ReasonCode.OTHER_AUTOSCALER_RUNNING)
                .filter(halt -> expectsGroups || halt.code() != ReasonCode.NO_GROUPS)
                .toList();
        return halts.isEmpty()
                ? Check.passed(
                        "scaling",
                        "nothing is paused or halted, with "
                                + Words.count(report.groups().size(), "group"))
                : Check.failed(
                        "scaling",
                        halts.stream().map(Reason::message).collect(Collectors.joining("; ")),
                        halts.get(0).fix());
    }

    private static Check nextNodeOf(GroupStatus group) {
        return Check.passed(
                "next node of " + group.name(),
                group.template() == null
                        ? "unknown until the group has a node"
                        : TemplateFact.summarize(group.templateFacts()));
    }

    private static Check offeringsOf(GroupStatus pool) {
        String name = "offerings of " + pool.name();
        GroupStatus.OfPool counts = Objects.requireNonNull(pool.pool());
        return pool.reasons().stream()
                .filter(reason -> reason.code() == ReasonCode.NO_OFFERING)
                .findFirst()
                .map(none -> Check.failed(name, none.message(), none.fix()))
                .orElse(Check.passed(
                        name,
                        Words.count(counts.offerings(), "offering") + " of "
                                + Words.count(counts.instanceTypes(), "instance type")));
    }

    /** A store that cannot be read has a check of its own. */
    private static State storedState(@Nullable DocumentStore store, Deadline deadline) {
        try {
            return store == null
                    ? State.EMPTY
                    : new JsonStateStore(store).load(deadline).state();
        } catch (BadInputException | ServiceException unreadable) {
            return State.EMPTY;
        }
    }

    private <T> Optional<T> attempt(String name, String remedy, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (BadInputException | ServiceException failure) {
            checks.add(Check.failed(name, String.valueOf(failure.getMessage()), remedy));
            return Optional.empty();
        }
    }

    private void diagnose(Object adapter, Deadline deadline) {
        if (adapter instanceof Diagnosable diagnosable) {
            checks.addAll(diagnosable.diagnose(deadline));
        }
    }
}
