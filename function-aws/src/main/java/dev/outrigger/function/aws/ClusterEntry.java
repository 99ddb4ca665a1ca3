package dev.outrigger.function.aws;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.function.Json;
import java.util.List;

/**
 * One cluster's entry in Parameter Store, which is separate from its configuration. Missing values are empty.
 *
 * @param kubeconfigSecret the secret that holds its kubeconfig; empty for an EKS cluster
 * @param role the role to assume for its API server and node groups
 * @param instanceProfile the one that a stack made for the nodes of pools
 */
record ClusterEntry(
        String mode,
        String kubeconfigSecret,
        String role,
        String region,
        String instanceProfile,
        String otlpHeadersSecret) {
    private static final List<String> KEYS =
            List.of("mode", "kubeconfigSecret", "role", "region", "instanceProfile", "otlpHeadersSecret");

    static ClusterEntry parse(String parameter, String text) {
        JsonNode entry = Json.object(parameter, text);
        entry.forEachEntry((key, value) -> {
            if (!KEYS.contains(key) || !value.isTextual()) {
                throw new BadInputException(parameter + ": cannot use '" + key + "'; the keys are "
                        + String.join(", ", KEYS) + ", each with a string");
            }
        });
        return new ClusterEntry(
                entry.path("mode").asText(),
                entry.path("kubeconfigSecret").asText(),
                entry.path("role").asText(),
                entry.path("region").asText(),
                entry.path("instanceProfile").asText(),
                entry.path("otlpHeadersSecret").asText());
    }
}
