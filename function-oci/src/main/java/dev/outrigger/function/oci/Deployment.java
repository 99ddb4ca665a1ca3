package dev.outrigger.function.oci;

import com.oracle.bmc.containerengine.model.CreateClusterKubeconfigContentDetails;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.oci.Ocid;
import java.util.Map;
import java.util.TreeSet;

/**
 * The function configuration that the stack sets.
 *
 * @param compartment the stack's compartment, which holds the bucket and receives the metrics
 * @param namespace the tenancy's Object Storage namespace
 */
record Deployment(
        String cluster,
        CreateClusterKubeconfigContentDetails.Endpoint endpoint,
        String compartment,
        String table,
        String namespace,
        String bucket,
        String mode,
        Heartbeat.Cadence cadence,
        String otlpHeadersSecret) {

    static Deployment of(Map<String, String> environment) {
        return new Deployment(
                ocid(environment, "OUTRIGGER_CLUSTER", "cluster"),
                choice(
                        environment,
                        "OUTRIGGER_CLUSTER_ENDPOINT",
                        Map.of(
                                "private", CreateClusterKubeconfigContentDetails.Endpoint.PrivateEndpoint,
                                "public", CreateClusterKubeconfigContentDetails.Endpoint.PublicEndpoint)),
                ocid(environment, "OUTRIGGER_COMPARTMENT", "compartment", "tenancy"),
                ocid(environment, "OUTRIGGER_TABLE", "nosqltable"),
                text(environment, "OUTRIGGER_NAMESPACE"),
                text(environment, "OUTRIGGER_BUCKET"),
                text(environment, "OUTRIGGER_MODE"),
                choice(
                        environment,
                        "OUTRIGGER_CADENCE",
                        Map.of(
                                "minute", Heartbeat.Cadence.MINUTE,
                                "adaptive", Heartbeat.Cadence.ADAPTIVE,
                                "continuous", Heartbeat.Cadence.CONTINUOUS)),
                environment.getOrDefault("OUTRIGGER_OTLP_HEADERS_SECRET", "").strip());
    }

    private static String text(Map<String, String> environment, String key) {
        String value = environment.getOrDefault(key, "").strip();
        if (value.isEmpty()) {
            throw new BadInputException("the function's configuration has no " + key + "; apply the stack again");
        }
        return value;
    }

    private static String ocid(Map<String, String> environment, String key, String... types) {
        String text = text(environment, key);
        if (!Ocid.isOf(text, types)) {
            throw new BadInputException(key + ": '" + text + "' is not a " + types[0] + " OCID");
        }
        return text;
    }

    private static <T> T choice(Map<String, String> environment, String key, Map<String, T> choices) {
        String text = text(environment, key);
        T value = choices.get(text);
        if (value == null) {
            throw new BadInputException(key + ": '" + text + "' is not one of " + new TreeSet<>(choices.keySet()));
        }
        return value;
    }
}
