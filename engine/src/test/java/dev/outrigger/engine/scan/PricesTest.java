package dev.outrigger.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.state.PriceLookUp;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests when prices are looked up. The command-line tests cover how a scan uses them. */
class PricesTest {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");
    private static final Settings ON = Settings.DEFAULTS.with(SavingOptions.LOOK_UP_PRICES, true);

    private final List<String> asked = new ArrayList<>();
    private Supplier<Quote> answer = () -> new Quote(0.1, 0.3, 0.5, "a list price", Duration.ofHours(1));
    private Duration timeLeft;
    private State state = State.EMPTY;

    @Test
    void aPriceIsAskedAgainOnceItIsOldOrTheTemplateHasChanged() {
        refresh(0, "v1", "a");
        refresh(59, "v1", "a");
        assertThat(asked).hasSize(1);

        refresh(60, "v1", "a");
        refresh(61, "v2", "a");
        assertThat(asked).hasSize(3);
    }

    @Test
    void anyFailureKeepsTheLastPriceAndPauses() {
        refresh(0, "v1", "a");
        answer = () -> {
            throw new IllegalStateException("unforeseen");
        };

        refresh(60, "v1", "a");
        refresh(89, "v1", "a");

        assertThat(state.pool("a").price())
                .isEqualTo(new PriceLookUp(
                        "v1",
                        NOW.plus(Duration.ofMinutes(90)),
                        new PriceLookUp.Known(0.1, 0.3, 0.5, "a list price", NOW),
                        "unforeseen"));
        assertThat(asked).hasSize(2);
    }

    @Test
    void slowLookUpsLeaveTheOtherGroupsToTheNextScans() {
        Quote quote = answer.get();
        answer = () -> {
            timeLeft = timeLeft.minusSeconds(5);
            return quote;
        };

        refresh(0, "v1", "a", "b", "c");
        assertThat(asked).containsExactly("a", "b");

        refresh(1, "v1", "a", "b", "c");
        assertThat(asked).containsExactly("a", "b", "c");
    }

    /** Runs the refresh as a scan with one minute left would. */
    private void refresh(int minute, String templateVersion, String... groups) {
        timeLeft = Duration.ofMinutes(1);
        GroupListing listing = GroupListing.of(Stream.of(groups)
                .map(name -> NodeGroup.builder(name, 0, 1, 0)
                        .templateVersion(templateVersion)
                        .build())
                .toList());
        state = Prices.refreshed(
                state,
                listing,
                (group, deadline) -> {
                    asked.add(group.name());
                    return answer.get();
                },
                ON,
                NOW.plus(Duration.ofMinutes(minute)),
                () -> timeLeft);
    }
}
