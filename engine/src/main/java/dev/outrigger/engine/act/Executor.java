package dev.outrigger.engine.act;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.plan.Proposal;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.plan.Words;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Replacement;
import dev.outrigger.engine.state.Resize;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out a plan, and advances the operations that earlier scans left open. */
public final class Executor {
    private final Shift shift;
    private final Logbook logbook;
    private final Resizer resizer;
    private final Deque<Resize> resizes = new ArrayDeque<>();

    public Executor(Shift shift) {
        this.shift = shift;
        this.logbook = shift.logbook();
        this.resizer = new Resizer(shift);
    }

    /** Writes down every change before any is made. */
    public void recordIntent() {
        if (shift.standsDown()) {
            return;
        }
        shift.plan().resizes().stream()
                .filter(resize -> mayActOn(resize.group()))
                .forEach(resizes::add);
        resizes.forEach(resizer::intend);
        List<Removal> removals = shift.plan().removals().stream()
                .filter(removal -> mayActOn(removal.group()))
                .toList();
        removals.forEach(logbook::update);
        List<Replacement> replacements = shift.plan().replacements().stream()
                .filter(Proposal::startsNow)
                .map(Proposal::replacement)
                .toList();
        logbook.change(
                state -> state.withReplacements(Stream.concat(state.replacements().stream(), replacements.stream())
                        .toList()));
        if (!resizes.isEmpty() || !removals.isEmpty()) {
            logbook.save();
        }
    }

    /** Growth goes first, since pods are waiting for it. Returns a notice if time ran out. */
    public Optional<Reason> act() {
        StrayMarks strays = new StrayMarks(shift);
        Remover remover = new Remover(shift);
        try {
            Optional<String> unseen = UnseenGrowth.find(shift, resizes);
            for (; !resizes.isEmpty(); resizes.remove()) {
                Resize resize = resizes.element();
                if (resize.isGrowth() && unseen.isPresent()) {
                    resizer.postpone(resize, unseen.get());
                } else if (!attempt(resize.group(), resize.group(), () -> resizer.carryOut(resize))) {
                    resizer.withdraw(resize);
                }
            }
            List<Removal> removals = logbook.state().removals();
            strays.find().forEach(node -> attempt("", node.name(), () -> strays.resolve(node)));
            attempt("", "overdue surges", () -> Surger.undoOverdue(shift));
            attempt("", "soft taints", () -> SoftTaints.shieldHeadroom(shift));
            removals.forEach(removal -> attempt(removal.group(), removal.subject(), () -> remover.advance(removal)));
            attempt("", "soft taints", () -> SoftTaints.update(shift));
            return Optional.empty();
        } catch (TimeLimit.Reached late) {
            resizes.forEach(resizer::withdraw);
            if (late.byWindow) {
                logbook.note(
                        Action.Kind.POSTPONED,
                        "",
                        "the rest of the plan",
                        1,
                        "a window opened or closed while the scan ran");
                return Optional.empty();
            }
            return Optional.of(ReasonCode.OUT_OF_TIME.because("the deadline was near, so "
                    + Words.count(resizes.size(), "resize") + " and "
                    + Words.count(logbook.state().removals().size(), "open removal") + " are left to the next scan"));
        }
    }

    /** One failing group or node does not stop the others. */
    private boolean attempt(String group, String subject, Runnable step) {
        shift.time().forEffect();
        try {
            step.run();
            return true;
        } catch (ServiceException | BadInputException failure) {
            logbook.note(Action.Kind.POSTPONED, group, subject, 1, String.valueOf(failure.getMessage()));
            return false;
        }
    }

    private boolean mayActOn(String group) {
        return shift.listed(group).filter(NodeGroup::isAdviceOnly).isEmpty();
    }
}
