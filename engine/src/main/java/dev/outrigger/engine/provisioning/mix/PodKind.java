package dev.outrigger.engine.provisioning.mix;

import java.util.BitSet;

/**
 * Interchangeable pods, to the {@link MixPacker}.
 *
 * @param size what one requests of each resource
 * @param types the indexes of the node types that would take it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared; the packer's inner loop reads it.
public record PodKind(double[] size, int count, BitSet types) {}
