package dev.outrigger.groups.aws;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The prices that one API has given since the last listing. Each call is filled up with the types of other groups, so
 * that many groups take few calls. After a failure it makes no further call.
 */
final class PriceCache<T> {
    /** Returns the prices by instance type. A type that has none is absent. */
    @FunctionalInterface
    interface Api<T> {
        Map<String, T> fetch(List<String> types, boolean windows, Deadline deadline);
    }

    private record Product(String type, boolean windows) {}

    private final Api<T> api;
    private final int typesPerCall;
    private final Map<Product, Optional<T>> prices = new HashMap<>();
    private @Nullable RuntimeException failure;

    PriceCache(Api<T> api, int typesPerCall) {
        this.api = api;
        this.typesPerCall = typesPerCall;
    }

    void clear() {
        prices.clear();
        failure = null;
    }

    /** The prices of the group's types that have one, in the group's order. */
    Map<String, T> of(PricedGroup group, List<PricedGroup> others, Deadline deadline) {
        while (missingTypes(Stream.of(group)).findAny().isPresent()) {
            Stream<PricedGroup> alike = others.stream().filter(other -> other.windows() == group.windows());
            fetch(
                    missingTypes(Stream.concat(Stream.of(group), alike))
                            .limit(typesPerCall)
                            .toList(),
                    group.windows(),
                    deadline);
        }
        Map<String, T> found = new LinkedHashMap<>();
        for (String type : group.types()) {
            prices.getOrDefault(new Product(type, group.windows()), Optional.empty())
                    .ifPresent(price -> found.put(type, price));
        }
        return found;
    }

    private Stream<String> missingTypes(Stream<PricedGroup> groups) {
        return groups.flatMap(group ->
                        group.types().stream().filter(type -> !prices.containsKey(new Product(type, group.windows()))))
                .distinct();
    }

    private void fetch(List<String> types, boolean windows, Deadline deadline) {
        if (failure != null) {
            throw failure;
        }
        try {
            Map<String, T> found = api.fetch(types, windows, deadline);
            types.forEach(type -> prices.put(new Product(type, windows), Optional.ofNullable(found.get(type))));
        } catch (BadInputException | ServiceException failed) {
            failure = failed;
            throw failed;
        }
    }
}
