package dev.outrigger.engine.settings;

import java.util.ArrayList;
import java.util.List;

/** A heading of the option reference, and the options declared under it. */
public final class Section {
    private final String title;
    private final List<Option<?>> options = new ArrayList<>();

    Section(String title) {
        this.title = title;
    }

    <T> Option<T> add(String key, ValueType<T> type, String defaultText, String description) {
        Option<T> option = new Option<>(key, type, defaultText, type.parse(defaultText), description, false);
        options.add(option);
        return option;
    }

    void replaced(String key, String insteadOfIt) {
        options.add(new Option<>(key, ValueType.ANYTHING, "", "", insteadOfIt, true));
    }

    public String title() {
        return title;
    }

    public List<Option<?>> options() {
        return List.copyOf(options);
    }
}
