package dev.outrigger.cli.loop;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.runtime.Documents;
import dev.outrigger.runtime.Validator;
import dev.outrigger.runtime.function.SetupSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A loop's configuration file, which every full scan reads again. */
public record FileSetup(Path file, Mode mode, Validator validator) implements SetupSource {
    @Override
    public String readEntry(Deadline deadline) {
        return mode.name();
    }

    /** The mode is the command line's, whatever an earlier process has stored. */
    @Override
    public Mode follow(String entry) {
        return mode;
    }

    /** A file that is being rewritten is empty for a moment, which must not mean the defaults. */
    @Override
    public String readConfiguration(Deadline deadline) {
        try (InputStream bytes = Files.newInputStream(file)) {
            String text = Documents.decode(file.toString(), bytes);
            if (text.isBlank()) {
                throw new BadInputException(file + ": the configuration is empty");
            }
            return text;
        } catch (IOException unreadable) {
            throw new BadInputException(
                    file + ": cannot be read (" + unreadable.getClass().getSimpleName() + ")", unreadable);
        }
    }

    @Override
    public Settings parse(String configuration, Mode parsedMode) {
        Settings settings = validator.parse(file.toString(), configuration);
        if (parsedMode == Mode.ACT && settings.get(ProviderOptions.PROVIDER) == ProviderName.STATIC) {
            throw new BadInputException("provider static only plans: add --observe-only, or set provider in " + file);
        }
        return settings;
    }
}
