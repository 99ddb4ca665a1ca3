package dev.outrigger.runtime;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads a configuration in YAML or JSON. Every method throws {@link BadInputException} with the place and the cause. */
public final class Configuration {
    private Configuration() {}

    public static Settings read(Path file) {
        return settings(file.toString(), Documents.read(file), Settings.DEFAULTS);
    }

    /** The name stands for the text in messages. */
    public static Settings parse(String name, String text) {
        return parse(name, text, Settings.DEFAULTS);
    }

    /** With {@code base} where the text is silent. */
    public static Settings parse(String name, String text, Settings base) {
        return settings(name, Documents.parse(name, text), base);
    }

    private static Settings settings(String name, List<Object> documents, Settings base) {
        if (documents.isEmpty()) {
            throw new BadInputException(name + ": the configuration is empty; write {} for the defaults");
        }
        if (documents.size() > 1) {
            throw new BadInputException(
                    name + ": a configuration is one YAML document, but this has " + documents.size());
        }
        if (!(documents.get(0) instanceof Map<?, ?> keys)) {
            throw new BadInputException(
                    name + ": a configuration is a mapping of keys to values, such as 'scanInterval: 10s'");
        }
        return base.overriddenBy(keys);
    }
}
