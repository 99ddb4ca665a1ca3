package dev.outrigger.engine.cluster;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.state.PriceLookUp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The notes in a plan about a price that was looked up. */
final class PriceNotes {
    private static final int MOST_LISTED = 3;

    private PriceNotes() {}

    /** One notice for all failed look-ups, since one missing permission or route fails those of every group. */
    static List<Reason> notice(Collection<NodePool> pools) {
        List<Reason> failures = new ArrayList<>();
        Map<String, List<String>> groupsByCause = new LinkedHashMap<>();
        for (NodePool pool : pools) {
            PriceLookUp lookUp = pool.memory().price();
            if (lookUp != null && lookUp.failure() != null) {
                failures.addAll(failure(pool.name(), lookUp));
                groupsByCause
                        .computeIfAbsent(lookUp.failure(), cause -> new ArrayList<>())
                        .add(pool.name());
            }
        }
        if (failures.size() <= 1) {
            return failures;
        }
        List<String> causes = groupsByCause.entrySet().stream()
                .map(cause -> cause.getKey() + " (" + firstFew(cause.getValue(), ", ") + ")")
                .toList();
        return List.of(ReasonCode.PRICE_LOOK_UP_FAILED.because("the prices of " + failures.size()
                + " groups are unknown, or the last ones known: " + firstFew(causes, "; ")));
    }

    private static String firstFew(List<String> items, String separator) {
        return items.size() <= MOST_LISTED
                ? String.join(separator, items)
                : String.join(separator, items.subList(0, MOST_LISTED)) + separator + "and "
                        + (items.size() - MOST_LISTED) + " more";
    }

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
