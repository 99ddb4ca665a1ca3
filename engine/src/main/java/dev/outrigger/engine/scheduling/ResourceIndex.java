package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Gives each requested resource an index, so that checking a fit takes only a few array reads. */
final class ResourceIndex {
    private final List<String> names = new ArrayList<>(List.of(Resources.CPU, Resources.MEMORY, Resources.PODS));

    private final Predicate<String> servedByDevices;

    ResourceIndex(Predicate<String> servedByDevices) {
        this.servedByDevices = servedByDevices;
    }

    boolean isServedByDevices(int slot) {
        return servedByDevices.test(name(slot));
    }

    int of(String resource) {
        if (!names.contains(resource)) {
            names.add(resource);
        }
        return names.indexOf(resource);
    }

    String name(int slot) {
        return names.get(slot);
    }

    int size() {
        return names.size();
    }
}
