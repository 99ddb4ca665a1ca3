package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.CsiDriver;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeAttachment;
import dev.outrigger.engine.model.VolumeClaim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Turns a pod's PersistentVolumeClaims into filters. */
final class VolumeFilters {
    private final Map<String, VolumeClaim> claims = new HashMap<>();
    private final Map<String, Volume> volumes = new HashMap<>();
    private final Map<String, StorageClass> classes = new HashMap<>();
    private final Map<String, Integer> podsByClaim = new HashMap<>();
    private final Map<String, ExclusiveClaimFilter> exclusive = new HashMap<>();
    private final UnboundClaimFilter.Reservations reservations = new UnboundClaimFilter.Reservations();
    private final Map<String, List<Attachment>> attachedWithoutAPod = new HashMap<>();
    private final List<Volume> freeVolumes;
    private final Cluster cluster;

    VolumeFilters(Cluster cluster) {
        this.cluster = cluster;
        cluster.all(VolumeClaim.class).forEach(claim -> claims.put(claim.namespace() + "/" + claim.name(), claim));
        cluster.all(Volume.class).forEach(volume -> volumes.put(volume.name(), volume));
        cluster.all(StorageClass.class).forEach(storageClass -> classes.put(storageClass.name(), storageClass));
        Set<String> mounted = new HashSet<>();
        for (Pod pod : cluster.pods()) {
            for (String name : pod.claims()) {
                String key = pod.namespace() + "/" + name;
                podsByClaim.merge(key, 1, Integer::sum);
                VolumeClaim claim = claims.get(key);
                if (claim != null && !pod.isFinished()) {
                    mounted.add(pod.nodeName() + "/" + claim.volumeName());
                }
            }
        }
        for (VolumeAttachment attached : cluster.all(VolumeAttachment.class)) {
            if (volumes.containsKey(attached.volume())
                    && !mounted.contains(attached.nodeName() + "/" + attached.volume())) {
                attachedWithoutAPod
                        .computeIfAbsent(attached.nodeName(), unused -> new ArrayList<>())
                        .add(new Attachment(attached.driver(), attached.volume()));
            }
        }
        freeVolumes = cluster.all(Volume.class).stream()
                .filter(Volume::available)
                .sorted(Comparator.comparingLong(Volume::bytes))
                .toList();
    }

    /** The volumes that are still attached to the node although none of its pods uses them. They count against its limits. */
    List<Attachment> attachedWithoutAPod(String nodeName) {
        return attachedWithoutAPod.getOrDefault(nodeName, List.of());
    }

    /** Adds the filters for the pod's claims, and returns the volumes that it would attach. */
    List<Attachment> addFilters(Pod pod, List<Filter> filters) {
        List<Attachment> attachments = new ArrayList<>();
        for (String key : smallestClaimFirst(pod)) {
            VolumeClaim claim = claims.get(key);
            if (claim == null || claim.unusable()) {
                filters.add(new UnusableClaimFilter(
                        "its claim " + key + (claim == null ? " does not exist" : " is lost or being deleted")));
            }
            if (claim == null) {
                continue;
            }
            if (claim.accessModes().contains("ReadWriteOncePod")) {
                filters.add(exclusive.computeIfAbsent(key, ExclusiveClaimFilter::new));
            }
            VolumeClaim next = isMadeAgain(pod, claim) ? claim.unbound() : claim;
            String driver = next.volumeName() == null
                    ? addUnbound(key, next, filters)
                    : addBound(key, claim, next.volumeName(), filters);
            if (!driver.isEmpty()) {
                attachments.add(new Attachment(driver, key));
            }
        }
        attachments.stream()
                .collect(Collectors.groupingBy(Attachment::driver, TreeMap::new, Collectors.toList()))
                .forEach((driver, own) -> filters.add(new AttachLimitFilter(
                        driver,
                        own.size(),
                        own.stream()
                                .filter(attachment -> podsByClaim.getOrDefault(attachment.volume(), 0) > 1)
                                .toList())));
        return attachments;
    }

    /**
     * Whether the claim is deleted with the pod, and its replacement gets a new volume wherever it is scheduled. A class
     * that binds at once chooses a zone by itself, so the current zone is the only one known to work.
     */
    private boolean isMadeAgain(Pod pod, VolumeClaim claim) {
        StorageClass storageClass = classes.get(claim.storageClass());
        return pod.nodeName() != null
                && pod.ownsClaim(claim.name())
                && storageClass != null
                && storageClass.waitsForConsumer();
    }

    /** The order in which the scheduler matches a pod's claims with free volumes. */
    private List<String> smallestClaimFirst(Pod pod) {
        return pod.claims().stream()
                .distinct()
                .map(name -> pod.namespace() + "/" + name)
                .sorted(Comparator.comparingLong(this::requestedBytes))
                .toList();
    }

    private long requestedBytes(String key) {
        VolumeClaim claim = claims.get(key);
        return claim == null ? 0 : claim.bytes();
    }

    /** Returns the volume's driver, or an empty string. The scheduler would bind a pod whose volume is being deleted, but no node would attach it. */
    private String addBound(String key, VolumeClaim claim, String volumeName, List<Filter> filters) {
        Volume volume = volumes.get(volumeName);
        filters.add(
                volume == null || volume.deleted()
                        ? new UnusableClaimFilter("the volume of its claim " + key
                                + (volume == null ? " does not exist" : " is being deleted"))
                        : BoundVolumeFilter.of(volume));
        return volume == null ? provisionerOf(claim) : volume.driver();
    }

    /** A claim with no volume still counts against its class's driver, on the node of a pod that has it. */
    private String provisionerOf(VolumeClaim claim) {
        StorageClass storageClass = classes.get(claim.storageClass());
        return storageClass == null ? "" : storageClass.provisioner();
    }

    /** Returns the driver that would provision the volume, or an empty string. */
    private String addUnbound(String key, VolumeClaim claim, List<Filter> filters) {
        StorageClass storageClass = classes.get(claim.storageClass());
        if (storageClass == null || !storageClass.waitsForConsumer()) {
            filters.add(new UnusableClaimFilter("its claim " + key + " must be bound before the pod can be scheduled"));
            return provisionerOf(claim);
        }
        List<Volume> candidates =
                freeVolumes.stream().filter(volume -> suits(volume, key, claim)).toList();
        boolean tracked = cluster.all(CsiDriver.class).contains(new CsiDriver(storageClass.provisioner(), true));
        List<StorageCapacity> capacities = !tracked
                ? null
                : cluster.all(StorageCapacity.class).stream()
                        .filter(capacity -> capacity.storageClass().equals(storageClass.name())
                                && capacity.bytes() >= claim.bytes())
                        .toList();
        UnboundClaimFilter previous = null;
        List<Long> sameClass = new ArrayList<>(0);
        for (Filter filter : filters) {
            if (filter instanceof UnboundClaimFilter other) {
                previous = other.claim() == null ? previous : other;
                if (other.storageClass().equals(storageClass)) {
                    sameClass.add(other.bytes());
                }
            }
        }
        filters.add(new UnboundClaimFilter(
                storageClass,
                claim.bytes(),
                sameClass,
                candidates.isEmpty() ? null : key,
                candidates,
                claim.selectedNode(),
                capacities,
                previous,
                reservations));
        return storageClass.provisioner();
    }

    private static boolean suits(Volume volume, String key, VolumeClaim claim) {
        return volume.storageClass().equals(claim.storageClass())
                && volume.bytes() >= claim.bytes()
                && (volume.claim() == null || volume.claim().equals(key))
                && volume.accessModes().containsAll(claim.accessModes())
                && claim.selector().matches(volume.labels());
    }
}
