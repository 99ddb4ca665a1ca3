package dev.outrigger.engine.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the few selectors, among thousands, that could match a pod. The caller still tests each of them. */
public final class SelectorIndex<T> {
    private final Map<String, Shelf<T>> byNamespace = new HashMap<>();
    private final Shelf<T> anyNamespace = new Shelf<>();

    /** Files an item under a label that its selector insists on. With no namespace, it is offered to pods of all. */
    public void add(@Nullable String namespace, Selector selector, T item) {
        Shelf<T> shelf =
                namespace == null ? anyNamespace : byNamespace.computeIfAbsent(namespace, unused -> new Shelf<>());
        for (Requirement requirement : selector.requirements()) {
            if (requirement.operator() == Requirement.Operator.IN) {
                Map<String, List<T>> byValue =
                        shelf.byLabel.computeIfAbsent(requirement.key(), unused -> new HashMap<>());
                requirement.values().stream()
                        .distinct()
                        .forEach(value -> byValue.computeIfAbsent(value, unused -> new ArrayList<>())
                                .add(item));
                return;
            }
        }
        shelf.unfiled.add(item);
    }

    /** The items for this namespace and these labels that pass {@code test}. */
    public List<T> find(String namespace, Labels labels, Predicate<T> test) {
        List<T> found = new ArrayList<>(0);
        anyNamespace.collect(labels, found);
        Shelf<T> shelf = byNamespace.get(namespace);
        if (shelf != null) {
            shelf.collect(labels, found);
        }
        if (!found.isEmpty()) {
            found.removeIf(test.negate());
        }
        return found;
    }

    private static final class Shelf<T> {
        private final Map<String, Map<String, List<T>>> byLabel = new HashMap<>();
        private final List<T> unfiled = new ArrayList<>();

        void collect(Labels labels, List<T> found) {
            if (!unfiled.isEmpty()) {
                found.addAll(unfiled);
            }
            for (int index = 0; index < labels.size() && !byLabel.isEmpty(); index++) {
                Map<String, List<T>> byValue = byLabel.get(labels.keyAt(index));
                if (byValue != null) {
                    found.addAll(byValue.getOrDefault(labels.valueAt(index), List.of()));
                }
            }
        }
    }
}
