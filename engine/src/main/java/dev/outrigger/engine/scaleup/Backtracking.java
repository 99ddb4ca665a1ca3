package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Searches for a way to put all of a few pods on so many hosts, under every rule and within a budget of steps. */
final class Backtracking {
    static final int MOST_PODS = 40;
    private static final int STEPS = 20_000;

    private final Room room;
    private final Supply supply;
    private final List<Tenant> tenants;
    private final int mostHosts;
    private final List<Host> hosts = new ArrayList<>();
    private int steps;

    Backtracking(Room room, Supply supply, List<Tenant> tenants, int mostHosts) {
        this.room = room;
        this.supply = supply;
        this.tenants = tenants;
        this.mostHosts = mostHosts;
    }

    /** All of the pods, or none. */
    Packing pack() {
        return placeFrom(0, 0) ? new Packing(hosts, tenants) : Packing.empty();
    }

    private boolean placeFrom(int position, int firstHost) {
        if (position == tenants.size()) {
            return true;
        }
        if (hosts.size() == mostHosts && (lacks(Resources.CPU, position) || lacks(Resources.MEMORY, position))) {
            return false;
        }
        Tenant tenant = tenants.get(position);
        // Swapping two like pods changes nothing, so the second never goes to an earlier host than the first.
        boolean likeNext = position + 1 < tenants.size()
                && tenants.get(position + 1).needs().equals(tenant.needs())
                && !tenant.needs().dependsOnOthers();
        int open = hosts.size();
        for (int index = firstHost; index <= open && index < mostHosts && steps++ < STEPS; index++) {
            try (Journal.Trial trial = room.journal().trial()) {
                Host host = index < open ? hosts.get(index) : openFor(tenant);
                if (host != null && room.fits(tenant, host)) {
                    room.place(tenant, host);
                    if (trial.keepIf(placeFrom(position + 1, likeNext ? index : 0))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private @Nullable Host openFor(Tenant tenant) {
        Host host = supply.open(tenant);
        if (host != null) {
            hosts.add(host);
            room.journal().onUndo(() -> hosts.remove(host));
        }
        return host;
    }

    /** Whether the pods left ask for more than the gaps that could hold even the smallest of them. */
    private boolean lacks(String resource, int position) {
        long smallest = Long.MAX_VALUE;
        long missing = 0;
        for (Tenant tenant : tenants.subList(position, tenants.size())) {
            long request = tenant.needs().requests().get(resource);
            smallest = Math.min(smallest, request);
            missing += request;
        }
        for (Host host : hosts) {
            missing -= host.free(resource) >= smallest ? host.free(resource) : 0;
        }
        return missing > 0;
    }
}
