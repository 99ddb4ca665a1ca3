package dev.outrigger.engine.history;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates what consolidation saved. Nobody knows how long a replaced node would have stayed, so a replacement's hourly saving counts only while the
 * cluster costs that much less than just before it, and for a day at most. One that is aborted thus counts for nothing.
 */
final class ReplacementSavings {
    private static final Duration LONGEST = Duration.ofDays(1);

    /** The new nodes are paid for beside the old ones at first, so a higher cost ends nothing in this time. */
    private static final Duration OVERLAP = Duration.ofHours(1);

    private record Replacement(String group, Instant since, double hourlySaving, double hourlyBefore) {}

    private final List<Replacement> counting = new ArrayList<>();
    private final Map<String, Double> byGroup = new HashMap<>();

    void note(Entry entry, double hourlyCost) {
        if (entry.hourlySaving() != null) {
            counting.add(new Replacement(entry.nodeGroup(), entry.time(), entry.hourlySaving(), hourlyCost));
        }
    }

    void pass(Period time, double hourlyCost) {
        counting.removeIf(each ->
                time.since().isAfter(each.since().plus(hourlyCost >= each.hourlyBefore() ? OVERLAP : LONGEST)));
        // The newest come first, and each is credited only with the part of the fall in cost that no newer one
        // explains.
        double explained = 0;
        for (int index = counting.size() - 1; index >= 0; index--) {
            Replacement each = counting.get(index);
            double hourly = Math.max(0, Math.min(each.hourlySaving(), each.hourlyBefore() - hourlyCost - explained));
            explained += hourly;
            byGroup.merge(each.group(), hourly * time.hours(), Double::sum);
        }
    }

    Map<String, Double> byGroup() {
        return byGroup;
    }
}
