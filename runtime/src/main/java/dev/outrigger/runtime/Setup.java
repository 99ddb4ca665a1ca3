package dev.outrigger.runtime;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.settings.Settings;
import java.util.Locale;

/** What the operator has chosen: whether it acts, and its settings. */
public record Setup(Mode mode, Settings settings) {

    /**
     * From the texts that a stack stores.
     *
     * @param mode {@code act} or {@code observe}
     * @param name stands for the configuration in messages
     * @param base what the stack knows, such as the provider; it holds where the configuration is silent or blank
     */
    public static Setup parse(String mode, String name, String configuration, Settings base) {
        return new Setup(
                switch (mode.strip().toLowerCase(Locale.ROOT)) {
                    case "act" -> Mode.ACT;
                    case "observe" -> Mode.OBSERVE;
                    default -> throw new BadInputException("the mode '" + mode + "' is neither act nor observe");
                },
                configuration.isBlank() ? base : Configuration.parse(name, configuration, base));
    }
}
