package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Needs;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** First-fit decreasing: each pod goes to the first open host that it fits, or opens the next. */
final class FirstFit {
    private final Room room;
    private final Supply supply;
    private final Predicate<Tenant> placeElsewhere;
    private final Packing packing;
    /** For each kind of pod, the first host that may still have the resources for it. */
    private final Map<Needs, Integer> cursors = new HashMap<>();

    /** Adds to {@code packing}. {@code placeElsewhere} offers a pod the hosts that are at hand already. */
    FirstFit(Room room, Supply supply, Predicate<Tenant> placeElsewhere, Packing packing) {
        this.room = room;
        this.supply = supply;
        this.placeElsewhere = placeElsewhere;
        this.packing = packing;
    }

    Packing pack(List<Batch> batches) {
        // Pods that follow one another are settled before plainer ones can fill the node that they share.
        int start = 0;
        for (int end = 1; end <= batches.size(); end++) {
            if (end == batches.size()
                    || batches.get(end).needs().isConstrained()
                            != batches.get(start).needs().isConstrained()) {
                Batch.placeAll(batches.subList(start, end), this::place);
                start = end;
            }
        }
        Batch.placeAll(
                batches.stream()
                        .filter(batch -> batch.needs().dependsOnOthers())
                        .toList(),
                this::place);
        return packing;
    }

    private boolean place(Tenant tenant) {
        Host host = firstOpen(tenant);
        // Placing others may have opened a domain to it in which no new node is needed.
        if (host == null && tenant.needs().dependsOnOthers() && placeElsewhere.test(tenant)) {
            return packing.placed().add(tenant);
        }
        if (host == null) {
            host = supply.open(tenant);
            if (host == null) {
                return false;
            }
            packing.hosts().add(host);
        }
        room.place(tenant, host);
        return packing.placed().add(tenant);
    }

    private @Nullable Host firstOpen(Tenant tenant) {
        List<Host> hosts = packing.hosts();
        boolean finalRefusals = !tenant.needs().dependsOnOthers();
        int cursor = cursors.getOrDefault(tenant.needs(), 0);
        while (cursor < hosts.size()
                && !(finalRefusals ? room.fits(tenant, hosts.get(cursor)) : room.couldFit(tenant, hosts.get(cursor)))) {
            cursor++;
        }
        cursors.put(tenant.needs(), cursor);
        for (int index = cursor; index < hosts.size(); index++) {
            if (room.fits(tenant, hosts.get(index))) {
                return hosts.get(index);
            }
        }
        return null;
    }
}
