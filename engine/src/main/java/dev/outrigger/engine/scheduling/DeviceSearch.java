package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Chooses devices for some claims together, by backtracking and in the scheduler's order: claim by claim, option by option, device by device. */
final class DeviceSearch {
    /** Kubernetes' limit. */
    private static final int MOST_IN_A_CLAIM = 32;

    /** Constraints can make the search exponential. The scheduler gives up after ten seconds. */
    private static final int MOST_STEPS = 20_000;

    private record Choice(int claim, DeviceClaim.Option option, DeviceSlot slot) {}

    private final List<DeviceClaim> claims;
    private final List<DeviceSlot> slots;
    private final BiPredicate<DeviceClaim.Option, Device> matches;
    private final List<Choice> chosen = new ArrayList<>();
    private int steps;

    DeviceSearch(List<DeviceClaim> claims, List<DeviceSlot> slots, BiPredicate<DeviceClaim.Option, Device> matches) {
        this.claims = claims;
        this.slots = slots;
        this.matches = matches;
    }

    /** For each claim, the devices that it would use up; null if the claims cannot all be met. It takes none of them. */
    @Nullable
    List<List<DeviceSlot>> run() {
        if (!meetFrom(0, 0)) {
            return null;
        }
        List<List<DeviceSlot>> byClaim = new ArrayList<>();
        claims.forEach(claim -> byClaim.add(new ArrayList<>()));
        for (Choice choice : chosen) {
            if (!choice.option().adminAccess()) {
                byClaim.get(choice.claim()).add(choice.slot());
            }
        }
        return byClaim;
    }

    private boolean meetFrom(int claim, int request) {
        if (claim == claims.size()) {
            return true;
        }
        if (request == claims.get(claim).requests().size()) {
            return meetFrom(claim + 1, 0);
        }
        for (DeviceClaim.Option option :
                claims.get(claim).requests().get(request).options()) {
            boolean all = option.count() == DeviceClaim.Option.ALL;
            List<DeviceSlot> candidates = new ArrayList<>();
            for (DeviceSlot slot : slots) {
                if ((all || isFree(slot, claim, option)) && matches.test(option, slot.device)) {
                    candidates.add(slot);
                }
            }
            int count = all ? Math.max(1, candidates.size()) : option.count();
            if (count <= MOST_IN_A_CLAIM - countIn(claim) && choose(claim, request, option, candidates, count)) {
                return true;
            }
        }
        return false;
    }

    private boolean choose(int claim, int request, DeviceClaim.Option option, List<DeviceSlot> candidates, int count) {
        if (count == 0) {
            return meetFrom(claim, request + 1);
        }
        for (int index = 0; index + count <= candidates.size() && ++steps < MOST_STEPS; index++) {
            DeviceSlot slot = candidates.get(index);
            if (isFree(slot, claim, option)
                    && isUsable(slot.device, option)
                    && keepsConstraints(slot.device, claim, option)) {
                chosen.add(new Choice(claim, option, slot));
                if (choose(claim, request, option, candidates.subList(index + 1, candidates.size()), count - 1)) {
                    return true;
                }
                chosen.remove(chosen.size() - 1);
            }
        }
        return false;
    }

    private boolean isFree(DeviceSlot slot, int claim, DeviceClaim.Option option) {
        if (slot.taken && !option.adminAccess()) {
            return false;
        }
        for (Choice earlier : chosen) {
            if (earlier.slot().equals(slot) && (earlier.claim() == claim || !option.adminAccess())) {
                return false;
            }
        }
        return true;
    }

    private static boolean isUsable(Device device, DeviceClaim.Option option) {
        for (Taint taint : device.taints()) {
            if (option.tolerations().stream().noneMatch(toleration -> toleration.tolerates(taint))) {
                return false;
            }
        }
        return device.unmodelled().isEmpty();
    }

    private boolean keepsConstraints(Device device, int claim, DeviceClaim.Option option) {
        for (DeviceClaim.Constraint constraint : claims.get(claim).constraints()) {
            Device.Attribute value = device.attribute(constraint.attribute());
            if (constraint.appliesTo(option)
                    && (value == null
                            || chosen.stream()
                                    .anyMatch(earlier -> earlier.claim() == claim
                                            && constraint.appliesTo(earlier.option())
                                            && value.equals(earlier.slot()
                                                            .device
                                                            .attribute(constraint.attribute()))
                                                    == constraint.distinct()))) {
                return false;
            }
        }
        return true;
    }

    private int countIn(int claim) {
        int count = 0;
        for (Choice choice : chosen) {
            count += choice.claim() == claim ? 1 : 0;
        }
        return count;
    }
}
