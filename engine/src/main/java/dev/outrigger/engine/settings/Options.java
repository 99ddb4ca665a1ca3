package dev.outrigger.engine.settings;

import java.util.List;

/** Every option, by section. */
public final class Options {
    public static final List<Section> SECTIONS = List.of(
            ProviderOptions.SECTION,
            GeneralOptions.SECTION,
            ScaleUpOptions.SECTION,
            ScaleDownOptions.SECTION,
            DrainOptions.SECTION,
            ReplacedOptions.SECTION);

    private Options() {}

    public static List<Option<?>> all() {
        return SECTIONS.stream().flatMap(section -> section.options().stream()).toList();
    }
}
