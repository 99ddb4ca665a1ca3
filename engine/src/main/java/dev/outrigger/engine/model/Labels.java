package dev.outrigger.engine.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** An immutable map of strings, sorted by key, in one array: a large cluster has a hundred thousand of them. */
public final class Labels {
    public static final Labels NONE = new Labels(new String[0]);

    private final String[] keysAndValues;
    /** Zero until it is first needed. */
    private int hash;

    private Labels(String[] keysAndValues) {
        this.keysAndValues = keysAndValues;
    }

    public static Labels of(Map<String, String> entries) {
        String[] flat = new String[entries.size() * 2];
        int next = 0;
        for (Map.Entry<String, String> entry : new TreeMap<>(entries).entrySet()) {
            flat[next++] = entry.getKey();
            flat[next++] = entry.getValue();
        }
        return new Labels(flat);
    }

    public static Labels of(String key, String value) {
        return new Labels(new String[] {key, value});
    }

    public @Nullable String get(String key) {
        for (int index = 0; index < keysAndValues.length; index += 2) {
            if (keysAndValues[index].equals(key)) {
                return keysAndValues[index + 1];
            }
        }
        return null;
    }

    public boolean has(String key) {
        return get(key) != null;
    }

    public boolean has(String key, String value) {
        return value.equals(get(key));
    }

    public boolean containsAll(Labels other) {
        for (int index = 0; index < other.size(); index++) {
            if (!has(other.keyAt(index), other.valueAt(index))) {
                return false;
            }
        }
        return true;
    }

    public int size() {
        return keysAndValues.length / 2;
    }

    public boolean isEmpty() {
        return keysAndValues.length == 0;
    }

    public String keyAt(int index) {
        return keysAndValues[index * 2];
    }

    public String valueAt(int index) {
        return keysAndValues[index * 2 + 1];
    }

    public Labels with(String key, String value) {
        return with(of(key, value));
    }

    /** The union of both sets. {@code overrides} wins where they share a key. */
    public Labels with(Labels overrides) {
        if (isEmpty() || overrides.isEmpty()) {
            return isEmpty() ? overrides : this;
        }
        String[] merged = new String[keysAndValues.length + overrides.keysAndValues.length];
        int length = 0;
        for (int own = 0, other = 0; own < size() || other < overrides.size(); length += 2) {
            int order = own == size()
                    ? 1
                    : other == overrides.size() ? -1 : keyAt(own).compareTo(overrides.keyAt(other));
            merged[length] = order < 0 ? keyAt(own) : overrides.keyAt(other);
            merged[length + 1] = order < 0 ? valueAt(own) : overrides.valueAt(other);
            own += order <= 0 ? 1 : 0;
            other += order >= 0 ? 1 : 0;
        }
        return new Labels(length == merged.length ? merged : Arrays.copyOf(merged, length));
    }

    public Labels without(String key) {
        return filter((candidate, value) -> !candidate.equals(key));
    }

    public Labels filter(BiPredicate<String, String> keep) {
        List<String> kept = new ArrayList<>();
        for (int index = 0; index < size(); index++) {
            if (keep.test(keyAt(index), valueAt(index))) {
                kept.add(keyAt(index));
                kept.add(valueAt(index));
            }
        }
        return kept.size() == keysAndValues.length ? this : new Labels(kept.toArray(String[]::new));
    }

    /** A copy that the caller may change. */
    public SortedMap<String, String> asMap() {
        SortedMap<String, String> map = new TreeMap<>();
        for (int index = 0; index < size(); index++) {
            map.put(keyAt(index), valueAt(index));
        }
        return map;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Labels labels && Arrays.equals(keysAndValues, labels.keysAndValues);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = Arrays.hashCode(keysAndValues);
        }
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        for (int index = 0; index < size(); index++) {
            text.add(keyAt(index) + "=" + valueAt(index));
        }
        return text.toString();
    }
}
