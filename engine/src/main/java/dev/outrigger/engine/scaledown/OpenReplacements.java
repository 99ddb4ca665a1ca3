package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.settings.SavingOptions;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Replacement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Follows the replacements that earlier scans began: wait for the new nodes, check again, and only then drain. */
final class OpenReplacements {
    private final Ledgers ledgers;
    private final Fleet fleet;
    private final List<Replacement> open = new ArrayList<>();
    private final Map<String, Reason> reserved = new HashMap<>();
    private final Map<String, String> failedByNodeUid = new TreeMap<>();

    OpenReplacements(Ledgers ledgers) {
        this.ledgers = ledgers;
        fleet = ledgers.fleet();
    }

    List<Replacement> stillOpen() {
        return open;
    }

    /** The nodes of replacements that were undone, with why. They are left in peace for a while. */
    Map<String, String> failedByNodeUid() {
        return failedByNodeUid;
    }

    /** No other strategy may take the old nodes or the new. */
    Optional<Reason> reservation(Candidate candidate) {
        return Optional.ofNullable(reserved.get(candidate.member().name()));
    }

    List<Departure> resume(List<Candidate> all) {
        List<Departure> departures = new ArrayList<>();
        boolean wanted = fleet.settings().get(SavingOptions.CONSOLIDATION)
                && fleet.guards().pause().isEmpty();
        for (Replacement replacement : wanted ? fleet.state().replacements() : List.<Replacement>of()) {
            List<Candidate> victims = all.stream()
                    .filter(candidate -> !candidate.member().is(Member.Condition.LEAVING)
                            && replacement.remove().contains(candidate.victim()))
                    .toList();
            if (victims.isEmpty()) {
                continue;
            }
            boolean launching = isLaunching(replacement) || isOutOfSight(replacement, victims);
            Optional<String> failure =
                    launchFailure(replacement).or(() -> launching ? Optional.empty() : checkAgain(victims));
            if (failure.isPresent()) {
                victims.forEach(victim -> failedByNodeUid.put(
                        victim.member().node().uid(), "its replacement was called off: " + failure.get()));
                continue;
            }
            open.add(replacement);
            groups(replacement)
                    .flatMap(group -> group.members().stream())
                    .filter(member ->
                            member.node().created().isAfter(replacement.since().minus(Cadence.CLOCK_SLACK)))
                    .forEach(member -> reserved.put(
                            member.name(),
                            ReasonCode.REPLACEMENT.because("it was launched because " + replacement.describe())));
            for (Candidate victim : victims) {
                if (launching) {
                    reserved.put(
                            victim.member().name(),
                            ReasonCode.REPLACEMENT.because(replacement.describe() + ", once the new nodes are ready"));
                } else {
                    departures.add(new Departure(victim, Removal.Cause.REPLACED, ledgers.limitsOn(victim.member())));
                    ledgers.spend(victim);
                }
            }
        }
        return departures;
    }

    /** A listing that lags may not show the order, so for a while only the nodes themselves say that it is filled. */
    private boolean isLaunching(Replacement replacement) {
        return groups(replacement).anyMatch(group -> {
            long arrived = group.members().stream()
                    .filter(member -> !member.node().created().isBefore(replacement.since()))
                    .count();
            return group.expectsNodes()
                    || (arrived < replacement.add().getOrDefault(group.name(), 0)
                            && group.memory().mayHaveGrownUnseen(fleet.now()));
        });
    }

    /** A read that failed says nothing for or against it. */
    private boolean isOutOfSight(Replacement replacement, List<Candidate> victims) {
        return !fleet.cluster().gaps().isEmpty()
                || fleet.unreadable().keySet().stream().anyMatch(replacement.add()::containsKey)
                || (!fleet.unreadable().isEmpty()
                        && victims.stream().anyMatch(victim -> victim.member().group() == null));
    }

    private Optional<String> launchFailure(Replacement replacement) {
        Settings settings = fleet.settings();
        Instant deadline = replacement
                .since()
                .plus(settings.get(ScaleUpOptions.MAX_NODE_PROVISION_TIME))
                .plus(settings.get(ScaleUpOptions.MAX_NODE_STARTUP_TIME))
                .plus(Removal.PATIENCE.multipliedBy(replacement.remove().size()));
        return fleet.now().isAfter(deadline)
                ? Optional.of("it did not finish by " + deadline)
                : groups(replacement)
                        .map(group -> group.memory().backoff())
                        .filter(backoff ->
                                backoff != null && !backoff.lastFailure().isBefore(replacement.since()))
                        .findFirst()
                        .map(Backoff::message);
    }

    /** Books the room for all of their pods, on nodes that are ready now, or says why there is none. */
    private Optional<String> checkAgain(List<Candidate> victims) {
        try (Journal.Trial trial = ledgers.room().journal().trial()) {
            victims.forEach(victim -> ledgers.room().setLeaving(ledgers.host(victim), true));
            List<Reason> reasons = new ArrayList<>();
            for (Candidate victim : victims) {
                reasons.addAll(victim.blockersBesidesUse());
                reasons.addAll(ledgers.evacuation().attempt(ledgers.host(victim)));
            }
            trial.keepIf(reasons.isEmpty());
            return reasons.stream().findFirst().map(Reason::message);
        }
    }

    private Stream<Group> groups(Replacement replacement) {
        return fleet.groups().stream().filter(group -> replacement.add().containsKey(group.name()));
    }
}
