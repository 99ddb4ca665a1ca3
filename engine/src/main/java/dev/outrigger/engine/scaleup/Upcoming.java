package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Layout;
import dev.outrigger.engine.fleet.Member;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Room;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Gives pending pods the room that is already on its way: starting nodes, and nodes on order. It must pack as tightly
 * as the purchase did, or pods would be left over and bought for a second time.
 */
final class Upcoming {
    private final Room room;
    private final Launches launches;
    private final List<Group> expecting;
    private final List<Host> starting = new ArrayList<>();
    /** Each host that is certain to come, with the name of its group. */
    private final Map<Host, String> certain = new LinkedHashMap<>();

    Upcoming(Fleet fleet, Layout layout, Launches launches) {
        this.room = layout.room();
        this.launches = launches;
        expecting = fleet.groups().stream().filter(Group::expectsNodes).toList();
        for (Member member : fleet.members()) {
            if (member.is(Member.Condition.STARTING)) {
                starting.add(layout.host(member));
                certain.put(layout.host(member), Objects.requireNonNullElse(member.group(), ""));
            }
        }
        for (Group group : expecting) {
            while (launches.hasCertainOrder(group)) {
                certain.put(launches.open(group, Launches.Kind.ON_ORDER), group.name());
            }
        }
    }

    List<Host> startingHosts() {
        return starting;
    }

    void serve(List<Batch> batches, Packer packer, Purchases purchases) {
        if (expecting.isEmpty() && starting.isEmpty()) {
            return;
        }
        List<Group> backwards = new ArrayList<>(expecting);
        Collections.reverse(backwards);
        // The order in which the groups were bought from is not known, and some pods may have come since.
        List<Group> best = expecting;
        int fewestLeft = Integer.MAX_VALUE;
        for (List<Group> order : new LinkedHashSet<>(List.of(expecting, backwards, List.<Group>of()))) {
            int left = fewestLeft == 0 ? 0 : room.journal().tryOut(() -> pack(batches, packer, purchases, order));
            if (left < fewestLeft) {
                best = order;
                fewestLeft = left;
            }
        }
        pack(batches, packer, purchases, best);
        for (Group group : expecting) {
            while (launches.hasUnopenedOrder(group)) {
                launches.open(group, Launches.Kind.ON_ORDER);
            }
        }
    }

    /** First these groups, each with the pods that it was bought for, then all together. Returns how many are left. */
    private int pack(List<Batch> batches, Packer packer, Purchases purchases, List<Group> order) {
        Shelf shelf = new Shelf(room, List.copyOf(certain.keySet()));
        List<Host> used = new ArrayList<>();
        for (Group group : order) {
            used.addAll(packer.pack(purchases.boughtIn(group.name(), batches), supply(shelf, group))
                    .hosts());
        }
        Batch.placeAll(batches, tenant -> room.placeOnAny(tenant, used));
        packer.pack(pickiestFirst(batches, shelf), supply(shelf, host -> true, expecting));
        return Batch.waiting(batches);
    }

    private List<Batch> pickiestFirst(List<Batch> batches, Shelf shelf) {
        Map<Batch, Long> choices = new LinkedHashMap<>();
        batches.stream()
                .filter(Batch::isWaiting)
                .forEach(batch -> choices.put(
                        batch,
                        expecting.size() < 2
                                ? 1
                                : expecting.stream()
                                        .filter(group -> room.journal()
                                                .tryOut(() ->
                                                        supply(shelf, group).open(batch.next()) != null))
                                        .count()));
        return choices.keySet().stream()
                .sorted(Comparator.comparingInt(Batch::priority)
                        .reversed()
                        .thenComparing(batch -> choices.getOrDefault(batch, 0L)))
                .toList();
    }

    private Supply supply(Shelf shelf, Group group) {
        return supply(shelf, host -> group.name().equals(certain.get(host)), List.of(group));
    }

    /** Where the cloud has a choice of zones, it is taken to choose the one that was hoped for. */
    private Supply supply(Shelf shelf, Predicate<Host> wanted, List<Group> groups) {
        return tenant -> {
            Host host = shelf.supply(wanted).open(tenant);
            for (int index = 0; host == null && index < groups.size(); index++) {
                host = launches.hasUnopenedOrder(groups.get(index))
                        ? launches.openFor(tenant, groups.get(index), Launches.Kind.ON_ORDER)
                        : null;
            }
            return host;
        };
    }
}
