package dev.outrigger.cli;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose a period of the history. */
final class PeriodFlags {
    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "An RFC 3339 time, a date in UTC, or a time ago such as 12h or 7d.")
    Values.@Nullable Moment since;

    @Option(names = "--until", paramLabel = "TIME", description = "Likewise. The period ends just before it.")
    Values.@Nullable Moment until;

    /** By default, all that the configuration's {@code historyDays} keeps. */
    StoredHistory open(ScanFlags flags) {
        Settings settings = flags.settings();
        return open(flags, Duration.ofDays(Math.max(1, settings.get(GeneralOptions.HISTORY_DAYS))), settings);
    }

    StoredHistory open(ScanFlags flags, Duration usualLength, Settings settings) {
        StoreAddress address = flags.store()
                .orElseThrow(() ->
                        new BadInputException("the history needs --state: a file, or " + StoreAddress.CLOUD_FORMS));
        return new StoredHistory(address.open(settings), flags.now, since, until, usualLength);
    }
}
