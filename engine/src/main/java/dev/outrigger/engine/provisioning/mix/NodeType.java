package dev.outrigger.engine.provisioning.mix;

/**
 * A node that can be launched, to the {@link MixPacker}.
 *
 * @param room what its DaemonSet pods leave of each resource
 * @param price above zero
 * @param available how many may be launched
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared; the packer's inner loop reads it.
public record NodeType(double[] room, double price, int available) {
    public NodeType unavailable() {
        return new NodeType(room, price, 0);
    }
}
