package dev.outrigger.engine;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Repairs;
import dev.outrigger.engine.group.GroupListing;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.plan.GroupStatus;
import dev.outrigger.engine.plan.Lists;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.plan.PodDecision;
import dev.outrigger.engine.plan.Proposal;
import dev.outrigger.engine.scaledown.ScaleDown;
import dev.outrigger.engine.scaleup.Demand;
import dev.outrigger.engine.scaleup.ScaleUp;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The decision: a pure function, with no I/O, no clock and no unseeded randomness. */
public final class Engine {
    private Engine() {}

    public static Plan decide(Cluster cluster, GroupListing groups, State state, Settings settings, Instant now) {
        return decide(cluster, groups, state, settings, now, room -> {});
    }

    /** Shows {@code witness} where the plan puts each pod, so that a test can hold the real scheduler to it. */
    static Plan decide(
            Cluster cluster, GroupListing groups, State state, Settings settings, Instant now, Consumer<Room> witness) {
        Fleet fleet = new Fleet(cluster, groups, state, settings, now);
        Repairs repairs = Repairs.of(fleet);
        ScaleDown scaleDown = new ScaleDown(fleet);
        Layout layout = scaleDown.layout();

        // Demand gets its place before any further removal is judged.
        Demand demand = new Demand(fleet, layout);
        demand.placeOnReadyNodes();
        scaleDown.reviewOpenRemovals(demand);
        ScaleUp scaleUp = ScaleUp.plan(fleet, layout, demand, repairs);
        List<PodDecision> pods = scaleUp.podDecisions();
        List<GroupStatus> statuses = fleet.groups().stream()
                .map(group -> group.status(scaleUp.reasonsOf(group)))
                .toList();
        List<Resize> resizes = Lists.join(scaleUp.resizes(), repairs.cancellations());
        ScaleDown.Result shrinking = scaleDown.decide(resizes, repairs);
        witness.accept(layout.room());

        Instant wakeAt = Collections.min(
                List.of(now.plus(Cadence.FULL_SCAN_PERIOD), demand.nextChange(), shrinking.nextChange()));
        State next = fleet.remembered()
                .withTimers(shrinking.timers())
                .withRemovals(shrinking.openRemovals())
                .withReplacements(shrinking.openReplacements())
                .withCadence(new Cadence(now, wakeAt, unschedulableDigest(cluster), cluster.version()));
        return new Plan(
                now,
                statuses,
                shrinking.nodes(),
                pods,
                Lists.join(resizes, launches(shrinking.proposals(), fleet)),
                Lists.join(shrinking.removals(), repairs.clearings()),
                shrinking.proposals(),
                shrinking.stopped(),
                demand.headroomNodes(),
                Lists.join(fleet.notices(), scaleUp.notices()),
                next);
    }

    /** The growth that the replacements which start now need. None starts in a scan that resizes anything else. */
    private static List<Resize> launches(List<Proposal> proposals, Fleet fleet) {
        List<Resize> launches = new ArrayList<>();
        for (Group group : fleet.groups()) {
            int count = proposals.stream()
                    .filter(Proposal::startsNow)
                    .mapToInt(proposal -> proposal.replacement().add().getOrDefault(group.name(), 0))
                    .sum();
            if (count > 0) {
                launches.add(new Resize(
                        group.name(),
                        group.target(),
                        group.target() + count,
                        fleet.now(),
                        "to replace dearer nodes",
                        List.of()));
            }
        }
        return launches;
    }

    private static String unschedulableDigest(Cluster cluster) {
        return Digest.ofAll(cluster.pods().stream()
                .filter(pod -> pod.status() == Pod.Status.UNSCHEDULABLE)
                .map(Pod::uid)
                .toList());
    }
}
