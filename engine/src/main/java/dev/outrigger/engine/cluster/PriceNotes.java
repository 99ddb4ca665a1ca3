package dev.outrigger.engine.cluster;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.state.PriceLookUp;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The notes in a plan about a price that was looked up. */
final class PriceNotes {
    private PriceNotes() {}

    static List<Reason> source(String group, @Nullable PriceLookUp lookUp) {
        PriceLookUp.Known known = lookUp == null ? null : lookUp.known();
        return known == null
                ? List.of()
                : List.of(ReasonCode.PRICE.about(
                        group,
                        String.format(
                                Locale.ROOT,
                                "a node of group %s costs %.4f an hour%s: %s, as of %s",
                                group,
                                known.hourly(),
                                known.ceiling() > known.hourly()
                                        ? String.format(Locale.ROOT, ", and at most %.4f", known.ceiling())
                                        : "",
                                known.basis(),
                                known.at())));
    }

    static List<Reason> failure(String group, @Nullable PriceLookUp lookUp) {
        return lookUp == null || lookUp.failure() == null
                ? List.of()
                : List.of(ReasonCode.PRICE_LOOK_UP_FAILED.about(
                        group,
                        "the price of group " + group
                                + (lookUp.known() == null ? " is unknown" : " is the last one known")
                                + ", and is looked up again at " + lookUp.nextAttempt() + ": " + lookUp.failure()));
    }
}
