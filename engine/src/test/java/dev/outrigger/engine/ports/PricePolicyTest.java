package dev.outrigger.engine.ports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PricePolicyTest {
    private static final Deadline HOUR = () -> Duration.ofHours(1);

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource({
        "expander, least-waste, [true], false",
        "consolidation, false, [true], false",
        "lookUpPrices, false, [], true",
        "lookUpPrices, true, '[false, false]', true",
        "expander, price, '[false, false]', true",
        "consolidation, true, '[false, false]', true",
        "maxHourlyCost, 5, '[false, false]', true"
    })
    void aPriceListIsWaitedForAndFailsDoctorOnlyIfTheUserDependsOnIt(
            String key, String value, String passed, boolean waits) {
        PricePolicy policy = new PricePolicy(Settings.parse(Map.of("provider", "aws", key, value)));

        List<Check> checks = policy.check(
                List.of("a", "b"),
                (group, deadline) -> {
                    throw new ServiceException("unreachable");
                },
                "Add a route.",
                HOUR);

        assertThat(checks.stream().map(Check::passed).toList()).hasToString(passed);
        assertThat(checks).allMatch(check -> check.detail().endsWith("unreachable"));
        assertThat(policy.forCall(HOUR).remaining().toSeconds() > 4).isEqualTo(waits);
    }
}
