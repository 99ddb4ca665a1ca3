package dev.outrigger.engine.model;

/** A port that a container or sidecar takes on its node. The address is {@link #ANY_ADDRESS} when none is given. */
public record HostPort(String protocol, String address, int port) {
    public static final String ANY_ADDRESS = "0.0.0.0";

    public boolean conflictsWith(HostPort other) {
        return port == other.port
                && protocol.equals(other.protocol)
                && (address.equals(other.address) || address.equals(ANY_ADDRESS) || other.address.equals(ANY_ADDRESS));
    }
}
