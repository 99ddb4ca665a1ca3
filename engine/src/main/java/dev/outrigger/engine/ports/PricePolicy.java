package dev.outrigger.engine.ports;

import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.GivenPrice;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * How much a provider's price look-ups matter. They run by default, so an installation may lack the permission or the
 * route for them. They are waited for, and can fail {@code doctor}, only if the user depends on them.
 */
public record PricePolicy(Settings settings) {
    private static final Duration OPTIONAL_CALL_TIMEOUT = Duration.ofSeconds(4);

    /** The deadline for one call to a price list that may be unreachable. */
    public Deadline forCall(Deadline deadline) {
        return isRequired() ? deadline : Deadline.after(deadline.timeout(OPTIONAL_CALL_TIMEOUT));
    }

    /** The checks of {@code doctor} for those groups whose price is looked up. They leave time for other checks. */
    public List<Check> check(
            Collection<String> groups, BiFunction<String, Deadline, Quote> cloud, String remedy, Deadline deadline) {
        Deadline limit = deadline.less(deadline.remaining().dividedBy(2));
        List<Check> checks = new ArrayList<>();
        Set<String> tolerated = new LinkedHashSet<>();
        for (String group : groups) {
            if (!settings.get(SavingOptions.LOOK_UP_PRICES)
                    || GivenPrice.of(group, settings).isPresent()) {
                continue;
            }
            String name = "price of " + group;
            try {
                Quote quote = cloud.apply(group, limit);
                checks.add(Check.passed(
                        name, String.format(Locale.ROOT, "%.4f an hour, %s", quote.hourly(), quote.basis())));
            } catch (BadInputException | ServiceException failure) {
                String cause = String.valueOf(failure.getMessage());
                if (isRequired()) {
                    checks.add(Check.failed(name, cause, remedy + " Or list the group under prices."));
                } else {
                    tolerated.add(cause);
                }
            }
        }
        if (!tolerated.isEmpty()) {
            checks.add(Check.passed(
                    "prices", "some are unknown, and no setting needs them: " + String.join("; ", tolerated)));
        }
        return checks;
    }

    private boolean isRequired() {
        return settings.isGiven(SavingOptions.LOOK_UP_PRICES) || SavingOptions.needsPrices(settings);
    }
}
