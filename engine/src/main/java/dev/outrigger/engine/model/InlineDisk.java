package dev.outrigger.engine.model;

/** An iSCSI target or an RBD image that a pod names directly. Two pods on one node can share it only if both only read. */
public record InlineDisk(String id, boolean readOnly) {
    public boolean conflictsWith(InlineDisk other) {
        return id.equals(other.id) && !(readOnly && other.readOnly);
    }
}
