package dev.outrigger.runtime;

import dev.outrigger.engine.state.PriceLookUp;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A looked-up price in the state document. A document with no ceiling or share holds the highest price of one market,
 * and only its basis says which.
 */
record StoredPrice(
        double hourly, @Nullable Double ceiling, @Nullable Double onDemandShare, String basis, Instant at) {
    static StoredPrice of(PriceLookUp.Known price) {
        return new StoredPrice(price.hourly(), price.ceiling(), price.onDemandShare(), price.basis(), price.at());
    }

    PriceLookUp.Known known() {
        return new PriceLookUp.Known(
                hourly,
                Objects.requireNonNullElse(ceiling, hourly),
                Objects.requireNonNullElse(onDemandShare, basis.startsWith("the Spot price") ? 0.0 : 1.0),
                basis,
                at);
    }
}
