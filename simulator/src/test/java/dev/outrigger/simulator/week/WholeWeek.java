package dev.outrigger.simulator.week;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Prints the table of docs/saving.md. It takes minutes, so only {@code -Dtest=WholeWeek} runs it. */
class WholeWeek {
    /** The cluster starts with no nodes, and what it takes to get going is not counted. */
    private static final Duration LEAD_IN = Duration.ofHours(4);

    private static final Duration WEEK = Duration.ofDays(7);

    @Test
    void consolidationComesWithinATenthOfTheBoundAndLeavesASteadyClusterAlone() {
        System.out.println(
                "| Settings | Shop | Its bound | Over | Development | Its bound | Pod-minutes waited | Evictions | Launches |");
        daily("Defaults", Map.of());
        daily("Price expander", Map.of("expander", "price"));
        Week.Bill alone = daily("Consolidation", Map.of("consolidation", true));
        Week.Bill saving = daily("Both", Map.of("consolidation", true, "expander", "price"));
        daily("Schedules", Map.of("schedules", Week.SCHEDULES));
        daily("All three", Map.of("consolidation", true, "expander", "price", "schedules", Week.SCHEDULES));

        Week frozen = new Week(Map.of("consolidation", true, "expander", "price"));
        frozen.underDailyLoad(LEAD_IN);
        frozen.steady(LEAD_IN);
        Week.Bill steady = print("Both, under a steady load", frozen.steady(WEEK));

        assertThat(alone.overBound()).isBetween(0.0, 0.1);
        assertThat(saving.overBound()).isBetween(0.0, 0.1);
        assertThat(steady.evictions()).isZero();
        assertThat(steady.launches()).isZero();
    }

    private static Week.Bill daily(String name, Map<String, Object> configuration) {
        Week week = new Week(configuration);
        week.underDailyLoad(LEAD_IN);
        return print(name, week.underDailyLoad(WEEK));
    }

    private static Week.Bill print(String name, Week.Bill bill) {
        System.out.printf(
                Locale.ROOT,
                "| %s | $%,.0f | $%,.0f | %.1f%% | $%,.0f | $%,.0f | %,.0f | %,d | %,d |%n",
                name,
                bill.shop(),
                bill.shopBound(),
                100 * bill.overBound(),
                bill.development(),
                bill.developmentBound(),
                bill.podMinutesWaited(),
                bill.evictions(),
                bill.launches());
        return bill;
    }
}
