package dev.outrigger.cli.migration;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the OKE add-on's key and value pairs, as {@code install-addon} takes them or {@code get-addon} prints them. */
final class AddOnSource {
    private AddOnSource() {}

    static Optional<Source> read(JsonNode document) {
        JsonNode addOn = document.has("data") ? document.path("data") : document;
        JsonNode pairs = addOn.isArray() ? addOn : addOn.path("configurations");
        String name = addOn.path("addonName").asText(addOn.path("name").asText("ClusterAutoscaler"));
        if (!pairs.path(0).has("key") || !name.equals("ClusterAutoscaler")) {
            return Optional.empty();
        }
        List<Flag> flags = new ArrayList<>(List.of(new Flag(Translation.PROVIDER_FLAG, "oci")));
        pairs.forEach(pair ->
                flags.add(new Flag(pair.path("key").asText(), pair.path("value").asText())));
        flags.removeIf(flag -> flag.value().isEmpty());
        return Optional.of(new Source("the OKE Cluster Autoscaler add-on", flags, List.of(), List.of(), List.of()));
    }
}
