package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Room;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/** Hosts that are in the room already, handed to a packing one by one as if they were new. */
final class Shelf {
    private final Room room;
    private final List<Host> hosts;
    private final BitSet taken = new BitSet();

    Shelf(Room room, List<Host> hosts) {
        this.room = room;
        this.hosts = hosts;
    }

    Supply supply(Predicate<Host> wanted) {
        return tenant -> {
            for (int index = taken.nextClearBit(0); index < hosts.size(); index = taken.nextClearBit(index + 1)) {
                if (room.fits(tenant, hosts.get(index)) && wanted.test(hosts.get(index))) {
                    return take(index);
                }
            }
            return null;
        };
    }

    private Host take(int index) {
        taken.set(index);
        room.journal().onUndo(() -> taken.clear(index));
        return hosts.get(index);
    }
}
