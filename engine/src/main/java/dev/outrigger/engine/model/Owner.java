package dev.outrigger.engine.model;

/** The owner reference that is marked {@code controller}. {@code builtIn} is false outside the core, apps and batch API groups. */
public record Owner(String kind, String name, boolean builtIn) {
    public static Owner builtIn(String kind, String name) {
        return new Owner(kind, name, true);
    }
}
