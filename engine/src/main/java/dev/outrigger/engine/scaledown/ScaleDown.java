package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.plan.NodeDecision;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.plan.Words;
import dev.outrigger.engine.scaleup.Demand;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.Timers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides every node's verdict. The nodes that it finds unneeded can all go together. */
public final class ScaleDown {
    /** What scale-down adds to a plan. */
    public record Result(
            List<NodeDecision> nodes,
            List<Removal> removals,
            Map<String, List<Reason>> stopped,
            Timers timers,
            Instant nextChange) {}

    private final Fleet fleet;
    private final Workloads workloads;
    private final Disruptions disruptions;
    private final UnneededTimers timers;
    private final OpenRemovals open;
    private final Floors floors;
    /** Those that nothing holds by itself, the first to go first. */
    private final List<Candidate> candidates;

    private final List<Candidate> held;
    private final SortedMap<String, NodeDecision> decisions = new TreeMap<>();

    /** Judges each node alone. */
    public ScaleDown(Fleet fleet) {
        this.fleet = fleet;
        workloads = new Workloads(fleet.cluster(), fleet.settings(), fleet.now());
        disruptions = new Disruptions(workloads);
        timers = new UnneededTimers(fleet);
        open = new OpenRemovals(fleet);
        floors = new Floors(fleet);
        Blockers podRules = new Blockers(workloads, fleet.settings(), fleet.now());
        List<Candidate> all = fleet.members().stream()
                .map(member -> Candidate.assess(member, fleet, workloads, podRules))
                .toList();
        candidates = RemovalOrder.of(
                all.stream().filter(candidate -> candidate.blockers().isEmpty()).toList(),
                fleet.members(),
                disruptions,
                timers);
        held = all.stream()
                .filter(candidate -> !candidate.blockers().isEmpty())
                .sorted(Comparator.comparingDouble(
                        candidate -> -candidate.utilization().share()))
                .toList();
    }

    /** All nodes, the likeliest to stay first, which is the order in which they should be given pods. */
    public List<Member> likeliestToStay() {
        List<Candidate> lastToGo = new ArrayList<>(candidates);
        Collections.reverse(lastToGo);
        return Stream.concat(held.stream(), lastToGo.stream())
                .map(Candidate::member)
                .toList();
    }

    /** Gives the pods of open removals their room, or stops the removal. */
    public void reviewOpenRemovals(Layout layout, Demand demand) {
        open.review(layout, demand, new Evacuation(layout.room(), workloads), disruptions);
    }

    /** To be called once all demand has its place. */
    public Result decide(Layout layout, List<Resize> resizes) {
        Evacuation evacuation = new Evacuation(layout.room(), workloads);
        List<Candidate> unneeded = candidates.stream()
                .filter(candidate -> reserve(candidate, layout, evacuation))
                .toList();
        held.forEach(candidate -> explain(candidate, layout, evacuation));
        Pacing pacing = new Pacing(fleet, workloads, resizes);
        List<Removal> removals = unneeded.stream()
                .map(candidate -> pace(candidate, pacing))
                .flatMap(Optional::stream)
                .toList();
        Instant nextChange = Stream.concat(
                        unneeded.stream().map(timers::dueAt).filter(fleet.now()::isBefore),
                        Stream.of(pacing.nextChange()))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return new Result(
                List.copyOf(decisions.values()), removals, open.stopped(), timers.keptFor(unneeded), nextChange);
    }

    /** Books the room, the budgets and the slack that its removal takes, or records why it stays. */
    private boolean reserve(Candidate candidate, Layout layout, Evacuation evacuation) {
        Member member = candidate.member();
        List<Reason> reasons = sharedLimits(member);
        try (Journal.Trial trial = layout.room().journal().trial()) {
            reasons.addAll(evacuation.attempt(layout.host(member)));
            if (!trial.keepIf(reasons.isEmpty())) {
                record(candidate, NodeDecision.Verdict.KEEP, reasons, null);
                return false;
            }
        }
        floors.remove(member, groupOf(candidate));
        disruptions.spend(member.pods());
        return true;
    }

    /** A node that stays anyway still gets all of its reasons, so that mending the first does not just reveal the next. */
    private void explain(Candidate candidate, Layout layout, Evacuation evacuation) {
        Member member = candidate.member();
        Removal removal = member.removal();
        if (removal != null && open.stopped().containsKey(removal.instanceId())) {
            List<Reason> reasons = new ArrayList<>(open.stopped().getOrDefault(removal.instanceId(), List.of()));
            reasons.add(ReasonCode.REMOVAL_ABANDONED.because("its drain is being undone"));
            record(candidate, NodeDecision.Verdict.KEEP, reasons, null);
        } else if (removal != null
                || Mark.on(member.node(), fleet.settings())
                        .filter(mark -> mark.phase() == Mark.Phase.TERMINATING)
                        .isPresent()) {
            String stage = removal == null || removal.hasCalledCloud()
                    ? "its machine is being ended"
                    : "it is being drained, with "
                            + Words.count(candidate.utilization().pods(), "pod") + " left to evict";
            record(
                    candidate,
                    NodeDecision.Verdict.REMOVING,
                    List.of(ReasonCode.REMOVAL_UNDER_WAY.because(stage)),
                    null);
        } else {
            List<Reason> reasons = new ArrayList<>(candidate.blockers());
            if (!member.is(Member.Condition.LEAVING)) {
                Host host = layout.host(member);
                reasons.addAll(sharedLimits(member));
                reasons.addAll(layout.room()
                        .journal()
                        .tryOut(() -> candidate.utilization().isBelowThreshold()
                                ? evacuation.attempt(host)
                                : evacuation.sample(host)));
            }
            record(candidate, NodeDecision.Verdict.KEEP, reasons, null);
        }
    }

    private Optional<Removal> pace(Candidate candidate, Pacing pacing) {
        Group group = groupOf(candidate);
        List<Reason> waits =
                new ArrayList<>(timers.stillRunning(candidate).stream().toList());
        waits.addAll(pacing.against(group));
        if (waits.isEmpty()) {
            pacing.againstOneMore(candidate.empty()).ifPresent(waits::add);
        }
        record(
                candidate,
                waits.isEmpty() ? NodeDecision.Verdict.REMOVE : NodeDecision.Verdict.UNNEEDED,
                waits,
                timers.dueAt(candidate));
        if (!waits.isEmpty()) {
            return Optional.empty();
        }
        pacing.started(candidate.empty());
        Member member = candidate.member();
        Removal.Cause cause = candidate.isDead()
                ? Removal.Cause.UNREADY
                : candidate.empty() ? Removal.Cause.EMPTY : Removal.Cause.UNDERUSED;
        return Optional.of(Removal.start(
                group.name(),
                Objects.requireNonNull(member.instance()).id(),
                new Removal.Victim(member.name(), member.node().uid()),
                cause,
                fleet.now()));
    }

    private List<Reason> sharedLimits(Member member) {
        List<Reason> reasons = disruptions.against(member.pods());
        reasons.addAll(floors.against(member, fleet.group(member.group())));
        return reasons;
    }

    private Group groupOf(Candidate unblocked) {
        return Objects.requireNonNull(fleet.group(unblocked.member().group()));
    }

    private void record(
            Candidate candidate, NodeDecision.Verdict verdict, List<Reason> reasons, @Nullable Instant dueAt) {
        Member member = candidate.member();
        decisions.put(
                member.name(),
                new NodeDecision(
                        member.node(), member.group(), verdict, candidate.utilization(), List.copyOf(reasons), dueAt));
    }
}
