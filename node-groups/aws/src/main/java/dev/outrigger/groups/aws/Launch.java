package dev.outrigger.groups.aws;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One kind of machine that a group may launch.
 *
 * @param cpus the instance type's, unless the launch template turns some off
 * @param volumes gibibytes by device name
 */
record Launch(MachineType type, int cpus, Map<String, Integer> volumes, Market market) {
    /** How the launch template or configuration pays. {@code OTHER} is dedicated hardware, a capacity block or the like. */
    enum Market {
        ON_DEMAND,
        SPOT,
        OTHER;

        static Market of(@Nullable String marketType, @Nullable String tenancy) {
            if (tenancy != null && !tenancy.equals("default")) {
                return OTHER;
            }
            return marketType == null || marketType.equals("on-demand")
                    ? ON_DEMAND
                    : marketType.equals("spot") ? SPOT : OTHER;
        }
    }
}
