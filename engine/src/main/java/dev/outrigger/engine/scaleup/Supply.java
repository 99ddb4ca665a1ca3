package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Tenant;
import org.jspecify.annotations.Nullable;

/** Where a packing gets its next empty host. */
@FunctionalInterface
interface Supply {
    /** Opens a host on which the tenant fits, or changes nothing. The opening is undone with the trial that it is in. */
    @Nullable
    Host open(Tenant tenant);
}
