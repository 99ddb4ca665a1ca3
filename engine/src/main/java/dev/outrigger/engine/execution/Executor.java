package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Stores the commands of a plan, and takes every open command as far as it can go in this scan. */
public final class Executor {
    private final ExecutionContext context;
    private final StateWriter writer;
    private final ScaleInProtection protection;
    private final NodeGroupLauncher launcher;
    private final PoolLauncher poolLauncher;

    public Executor(ExecutionContext context) {
        this.context = context;
        this.writer = context.writer();
        this.protection = new ScaleInProtection(context);
        this.launcher = new NodeGroupLauncher(context, protection);
        this.poolLauncher = new PoolLauncher(context);
    }

    /** Stores every command before any part of it is executed. */
    public void recordIntent() {
        if (!context.may(Permission.EXECUTE)) {
            return;
        }
        poolLauncher.queueRepeats();
        List<Command> commands = poolLauncher.prepare(context.plan().commands().stream()
                .filter(command -> command.pools().allMatch(this::mayActOn))
                .toList());
        List<Removal> pendingToStart = context.plan().pendingToStart().stream()
                .filter(removal -> mayActOn(removal.pool()))
                .toList();
        pendingToStart.forEach(removal -> writer.change(state -> state.resuming(removal)));
        commands.forEach(command -> writer.change(state -> state.starting(command)));
        Resize.of(commands).forEach(launcher::recordClaimAndQueue);

        boolean onlyPending = commands.stream()
                .allMatch(command -> command.launches().isEmpty()
                        && command.startedRemovals().isEmpty());
        if (!pendingToStart.isEmpty() || !onlyPending || poolLauncher.hasCalls()) {
            writer.save();
        }
    }

    /**
     * Executes what {@link #recordIntent} has stored, and the open commands. Scale-ups run first, because pods are waiting
     * for them. Returns a notice if time ran out.
     */
    public Optional<Reason> act() {
        StrayMarks strays = new StrayMarks(context);
        Remover remover = new Remover(context, protection);
        try {
            Optional<String> unseen = UnseenGrowth.find(
                    context,
                    Stream.concat(launcher.growing(), poolLauncher.growing()).toList());
            launcher.carryOutAll(unseen);
            poolLauncher.carryOutAll(unseen);
            context.attempt("", "node labels", () -> PoolLabels.complete(context));
            List<Removal> removals = writer.state().removals();
            strays.find().forEach(node -> context.attempt("", node.name(), () -> strays.resolve(node)));
            context.attempt("", "overdue surges", () -> Surger.undoOverdue(context));
            context.attempt("", "soft taints", () -> SoftTaints.taintHeadroomNodes(context));
            // All interrupted nodes are tainted before any is drained, or their pods would move from one to the next.
            removals.stream()
                    .filter(removal -> removal.policy().isInterrupted() && removal.phase() == Removal.Phase.TAINTING)
                    .forEach(removal ->
                            context.attempt(removal.pool(), removal.subject(), () -> remover.taintOnly(removal)));
            writer.state().removals().stream()
                    .filter(removal -> removals.stream().anyMatch(removal::continues))
                    .sorted(Comparator.comparing(removal -> !removal.policy().isInterrupted()))
                    .forEach(removal ->
                            context.attempt(removal.pool(), removal.subject(), () -> remover.advance(removal)));
            protection.finish();
            context.listing().groups().stream()
                    .filter(group -> writer.state().pool(group.name()).protection() != null)
                    .forEach(group -> context.attempt(group.name(), group.name(), () -> protection.removeIfDue(group)));
            answerRequests();
            undoLeftovers(removals);
            context.attempt("", "soft taints", () -> SoftTaints.update(context));
            context.attempt("", "deletion costs", () -> DeletionCosts.update(context));
            return Optional.empty();
        } catch (TimeLimit.Reached late) {
            protection.finish();
            int withdrawn = launcher.withdrawTheRest() + poolLauncher.withdrawTheRest();
            if (late.byWindow) {
                writer.logAction(
                        Action.Kind.POSTPONED,
                        "",
                        "the rest of the plan",
                        1,
                        "a window opened or closed while the scan ran");
                return Optional.empty();
            }
            return Optional.of(ReasonCode.OUT_OF_TIME.because("the deadline was near, so "
                    + Words.count(withdrawn, "resize") + " and "
                    + Words.count(writer.state().removals().size(), "open removal") + " are left to the next scan"));
        }
    }

    /** An answer that is lost, or that meets a newer version, is worked out again by the next scan. */
    private void answerRequests() {
        for (ProvisioningRequest request :
                context.may(Permission.EXECUTE) ? context.plan().answers() : List.<ProvisioningRequest>of()) {
            context.attempt(
                    "",
                    request.key(),
                    () -> writer.reportIfDenied(context.api()
                            .setConditions(request, context.timeLimit().forWrite())));
        }
    }

    private void undoLeftovers(List<Removal> open) {
        context.listing().groups().stream()
                .filter(group -> !group.isAdviceOnly()
                        && open.stream().noneMatch(removal -> removal.pool().equals(group.name())))
                .forEach(group -> context.attempt(
                        group.name(),
                        group.name(),
                        () -> writer.reportIfDenied(context.cloud()
                                .undoLeftovers(group, context.timeLimit().forWrite()))));
    }

    private boolean mayActOn(String group) {
        return context.listed(group).filter(NodeGroup::isAdviceOnly).isEmpty();
    }
}
