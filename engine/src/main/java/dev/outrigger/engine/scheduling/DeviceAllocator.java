package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.devices.DeviceClaims;
import dev.outrigger.engine.devices.DeviceNeed;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tracks which devices the plan has given to which claims. Those that claims hold already stay taken, since a claim is freed only some time after its pod. */
final class DeviceAllocator {
    /** The devices that the plan has given to a shared claim, for as long as it has placed a pod of that claim. */
    record Sharing(NodeInfo node, List<DeviceSlot> slots) {
        boolean reaches(NodeInfo other) {
            return node.equals(other) || slots.stream().allMatch(slot -> slot.isReachableFrom(other.spec()));
        }
    }

    /** What a pod holds on its node. Undoing a move restores this very grant, because a new search might choose devices that another pod had. */
    record Grant(List<DeviceSlot> own, Map<String, Sharing> shared) {
        static final Grant NOTHING = new Grant(List.of(), Map.of());
    }

    private final DeviceClaims claims;
    private final List<DeviceSlot> onNoNode;
    private final Map<String, Sharing> sharings = new HashMap<>();
    private final Map<String, Integer> sharers = new HashMap<>();
    private final IdentityHashMap<DeviceSelector, IdentityHashMap<Device, Boolean>> verdicts = new IdentityHashMap<>();

    DeviceAllocator(DeviceClaims claims) {
        this.claims = claims;
        onNoNode = claims.published().onNoNode().stream()
                .map(device -> new DeviceSlot(device.device(), false, device.nodes(), device.allocated()))
                .toList();
    }

    DeviceClaims claims() {
        return claims;
    }

    /** The devices that pods on such a node could use. */
    List<DeviceSlot> slotsOf(NodeSpec node) {
        if (!claims.areInUse()) {
            return List.of();
        }
        List<DeviceSlot> slots = new ArrayList<>();
        if (node.nodeName() != null) {
            claims.published()
                    .on(node.nodeName())
                    .forEach(device -> slots.add(new DeviceSlot(device.device(), true, null, device.allocated())));
        }
        node.devices().forEach(device -> slots.add(new DeviceSlot(device, true, null, false)));
        onNoNode.stream().filter(slot -> slot.isReachableFrom(node)).forEach(slots::add);
        return slots;
    }

    /** What a pod with these needs would get on the node, or null if it cannot go there. Throws {@link DeviceSelector.Failure}. */
    @Nullable
    Grant find(List<DeviceNeed> needs, NodeInfo node) {
        List<DeviceClaim> open = new ArrayList<>(needs.size());
        List<String> sharedAs = new ArrayList<>(needs.size());
        Map<String, Sharing> shared = new HashMap<>(0);
        for (DeviceNeed need : needs) {
            if (need instanceof DeviceNeed.Own own) {
                open.add(own.claim());
                sharedAs.add("");
            } else if (need instanceof DeviceNeed.Extended extended) {
                if (node.spec().allocatable().get(extended.resource()) == 0) {
                    open.add(extended.claim());
                    sharedAs.add("");
                }
            } else if (need instanceof DeviceNeed.Shared claim && !sharings.containsKey(claim.key())) {
                open.add(claim.claim());
                sharedAs.add(claim.key());
            } else if (need instanceof DeviceNeed.Shared claim
                    && Objects.requireNonNull(sharings.get(claim.key())).reaches(node)) {
                shared.put(claim.key(), sharings.get(claim.key()));
            } else if (!(need instanceof DeviceNeed.Allocated claim
                    && node.spec().certainlyMatches(claim.nodes()))) {
                return null;
            }
        }
        List<List<DeviceSlot>> found = new DeviceSearch(open, node.devices, this::matches).run();
        if (found == null) {
            return null;
        }
        List<DeviceSlot> own = new ArrayList<>();
        for (int index = 0; index < found.size(); index++) {
            if (sharedAs.get(index).isEmpty()) {
                own.addAll(found.get(index));
            } else {
                shared.put(sharedAs.get(index), new Sharing(node, found.get(index)));
            }
        }
        return new Grant(own, shared);
    }

    /** Takes the grant's devices ({@code change} is 1), or gives them back (-1). */
    void account(Grant grant, int change) {
        grant.own().forEach(slot -> slot.taken = change > 0);
        grant.shared().forEach((key, sharing) -> {
            boolean inUse = sharers.merge(key, change, Integer::sum) > 0;
            sharing.slots().forEach(slot -> slot.taken = inUse);
            sharings.compute(key, (unused, before) -> inUse ? sharing : null);
        });
    }

    private boolean matches(DeviceClaim.Option option, Device device) {
        for (DeviceSelector selector : option.selectors()) {
            if (!verdicts.computeIfAbsent(selector, unused -> new IdentityHashMap<>())
                    .computeIfAbsent(device, selector::matches)) {
                return false;
            }
        }
        return true;
    }
}
