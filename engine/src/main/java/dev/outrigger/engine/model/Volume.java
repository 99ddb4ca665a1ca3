package dev.outrigger.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A PersistentVolume.
 *
 * @param driver its CSI driver, or the one that its in-tree type is migrated to; empty for other types
 * @param claim {@code namespace/name} of its {@code claimRef}
 * @param available its phase is Available
 * @param provisioned a provisioner created it, and not a person
 * @param deleted it has a deletion timestamp
 */
public record Volume(
        String name,
        Labels labels,
        String storageClass,
        String driver,
        @Nullable NodeSelector nodeAffinity,
        long bytes,
        List<String> accessModes,
        @Nullable String claim,
        boolean available,
        boolean provisioned,
        boolean deleted)
        implements ClusterObject {}
