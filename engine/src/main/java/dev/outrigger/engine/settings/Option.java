package dev.outrigger.engine.settings;

/**
 * The one declaration of a setting, from which its parser, validation, schema and reference row all come.
 *
 * @param key in camel case; the flag spelling is derived
 * @param defaultText as a user would type it
 * @param replaced it has no meaning in a function, and {@code description} says what takes its place
 */
public record Option<T>(
        String key, ValueType<T> type, String defaultText, T defaultValue, String description, boolean replaced) {}
