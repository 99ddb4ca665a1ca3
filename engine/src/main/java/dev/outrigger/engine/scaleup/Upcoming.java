package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives pending pods the room that is already on its way: starting nodes, and nodes on order. */
final class Upcoming {
    private final Fleet fleet;
    private final Room room;
    private final Launches launches;
    private final Map<Host, Member> starting = new LinkedHashMap<>();
    private final Set<Host> taken = new HashSet<>();

    Upcoming(Fleet fleet, Layout layout, Launches launches) {
        this.fleet = fleet;
        this.room = layout.room();
        this.launches = launches;
        fleet.members().stream()
                .filter(member -> member.is(Member.Condition.STARTING))
                .forEach(member -> starting.put(layout.host(member), member));
    }

    Set<Host> startingHosts() {
        return starting.keySet();
    }

    /**
     * Packs as the purchase did, group by group with the pods that each was bought for. Any looser packing would leave
     * pods over and buy for them a second time.
     */
    void serve(List<Batch> batches, Packer packer, Purchases purchases) {
        List<Group> expecting = fleet.groups().stream()
                .filter(group -> group.onOrder() + group.count(Member.Condition.STARTING) > 0)
                .toList();
        for (Group group : expecting) {
            List<Batch> boughtFor = purchases.boughtIn(group.name(), batches);
            if (!boughtFor.isEmpty()) {
                packer.pack(
                        boughtFor,
                        tenant -> open(
                                tenant, List.of(group), member -> group.name().equals(member.group())));
            }
        }
        Batch.placeAll(
                batches,
                tenant -> room.placeOnAny(tenant, launches.hosts())
                        || room.placeOnAny(
                                tenant,
                                starting.keySet().stream()
                                        .filter(taken::contains)
                                        .toList()));
        if (!expecting.isEmpty() || !starting.isEmpty()) {
            Supply all = tenant -> open(tenant, expecting, member -> true);
            packer.pack(pickiestFirst(batches, expecting), all);
        }
        for (Group group : expecting) {
            while (launches.hasUnopenedOrder(group)) {
                launches.open(group, Launches.Kind.ON_ORDER);
            }
        }
    }

    private List<Batch> pickiestFirst(List<Batch> batches, List<Group> expecting) {
        Map<Batch, Long> choices = new LinkedHashMap<>();
        for (Batch batch : batches) {
            if (batch.isWaiting()) {
                choices.put(
                        batch,
                        expecting.stream()
                                .filter(group -> room.journal()
                                        .tryOut(() -> open(
                                                        batch.next(),
                                                        List.of(group),
                                                        member -> group.name().equals(member.group()))
                                                != null))
                                .count());
            }
        }
        return choices.keySet().stream()
                .sorted(Comparator.comparingInt(Batch::priority)
                        .reversed()
                        .thenComparing(batch -> choices.getOrDefault(batch, 0L)))
                .toList();
    }

    private @Nullable Host open(Tenant tenant, List<Group> groups, Predicate<Member> wanted) {
        for (Map.Entry<Host, Member> entry : starting.entrySet()) {
            Host host = entry.getKey();
            if (wanted.test(entry.getValue()) && !taken.contains(host) && room.fits(tenant, host)) {
                taken.add(host);
                room.journal().onUndo(() -> taken.remove(host));
                return host;
            }
        }
        for (Group group : groups) {
            Host host =
                    launches.hasUnopenedOrder(group) ? launches.openFor(tenant, group, Launches.Kind.ON_ORDER) : null;
            if (host != null) {
                return host;
            }
        }
        return null;
    }
}
