package dev.outrigger.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.state.PriceLookUp;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests when prices are looked up. The command-line tests cover how a scan uses them. */
class PricesTest {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");

    private final List<String> asked = new ArrayList<>();
    private Supplier<Quote> answer = () -> new Quote(0.1, 0.3, 0.5, "a list price", Duration.ofHours(1));
    private Settings settings = Settings.parse(Map.of("provider", "aws"));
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

        refresh(0, "v1", "a", "b", "c", "d");
        assertThat(asked).containsExactly("a", "b", "c");

        refresh(1, "v1", "a", "b", "c", "d");
        assertThat(asked).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aLookUpThatRunsOutOfTimeAfterOthersHasNotFailed() {
        Quote quote = answer.get();
        answer = () -> asked.size() == 2 ? hang() : quote;

        refresh(0, "v1", "a", "b");

        assertThat(state.pool("b").price()).isNull();
    }

    @Test
    void aPriceListThatHangsDelaysOneScan() {
        answer = this::hang;

        refresh(0, "v1", "a", "b", "c");
        asked.clear();
        refresh(1, "v1", "a", "b", "c");

        assertThat(asked).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"aws, 1", "oci, 1", "gke, 1", "static, 0", "clusterapi, 0", "openshift, 0"})
    void pricesAreLookedUpByDefaultWhereThereAreAnyAndCanBeTurnedOffEverywhere(String provider, int lookUps) {
        settings = Settings.parse(Map.of("provider", provider));
        refresh(0, "v1", "a");
        settings = settings.overriddenBy(Map.of("lookUpPrices", false));
        refresh(60, "v1", "a");

        assertThat(asked).hasSize(lookUps);
        assertThat(state.pool("a").price()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"static", "clusterapi", "openshift"})
    void askingAProviderWithNoPricesForThemIsRefused(String provider) {
        assertThatThrownBy(() -> Settings.parse(Map.of("provider", provider, "lookUpPrices", true)))
                .hasMessageContaining("is for provider aws, oci, gke, but provider is " + provider);
    }

    @Test
    void groupsFromASourceWithNoPricesHaveNoFailure() {
        answer = () -> {
            throw new Quote.NotOffered();
        };

        refresh(0, "v1", "a");

        assertThat(state).isEqualTo(State.EMPTY);
    }

    private Quote hang() {
        timeLeft = Duration.ofSeconds(45);
        throw new ServiceException("timed out");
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
                settings,
                NOW.plus(Duration.ofMinutes(minute)),
                () -> timeLeft);
    }
}
