package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.settings.SavingOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A soft taint keeps evicted pods off the headroom, but not those that tolerate it. The scheduler favours empty nodes,
 * so they would take the headroom, a node would be bought to restore it, and the same would begin again.
 */
final class HeadroomTakers {
    private static final Taint SOFT_TAINT = Taint.of(WellKnownTaints.DELETION_CANDIDATE, "", Taint.PREFER_NO_SCHEDULE);

    private HeadroomTakers() {}

    /** Why the node stays, if the headroom could not make way for such pods of it. */
    static Optional<Reason> on(Candidate candidate, Ledgers ledgers) {
        if (candidate.isDead()
                || ledgers.fleet().settings().get(SavingOptions.HEADROOM).isEmpty()) {
            return Optional.empty();
        }
        Host source = ledgers.host(candidate);
        List<Tenant> takers = source.tenants().stream()
                .filter(tenant -> !tenant.pod().isImagined()
                        && tenant.pod().shape().tolerates(SOFT_TAINT)
                        && ledgers.workloads().needsPlace(tenant.pod()))
                .toList();
        return takers.isEmpty() || ledgers.room().journal().tryOut(() -> makesWay(takers, source, ledgers.room()))
                ? Optional.empty()
                : Optional.of(ReasonCode.NO_PLACE_TO_MOVE_PODS.about(
                        takers.get(0).pod().key(),
                        "pod " + takers.get(0).pod().key() + " tolerates the taint " + SOFT_TAINT.key()
                                + ", so the scheduler could give it room that is kept as headroom"));
    }

    private static boolean makesWay(List<Tenant> takers, Host source, Room room) {

        Map<Tenant, Host> headroom = new LinkedHashMap<>();
        room.hosts()
                .forEach(host -> host.tenants().stream()
                        .filter(tenant ->
                                tenant.pod().isImagined() && !tenant.pod().endsWithNode())
                        .forEach(tenant -> headroom.put(tenant, host)));
        headroom.keySet().forEach(room::lift);
        room.setLeaving(source, true);
        List<Host> holding = headroom.values().stream()
                .distinct()
                .filter(host -> !host.equals(source))
                .toList();
        takers.forEach(room::lift);
        takers.forEach(taker -> room.placeOnAny(taker, holding));
        return headroom.entrySet().stream()
                .allMatch(kept ->
                        (!kept.getValue().equals(source) && room.placeOnAny(kept.getKey(), List.of(kept.getValue())))
                                || room.destinations().place(kept.getKey()));
    }
}
