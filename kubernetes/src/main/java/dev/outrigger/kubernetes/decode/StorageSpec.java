package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.CsiDriver;
import dev.outrigger.engine.model.CsiNode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeAttachment;
import dev.outrigger.engine.model.VolumeClaim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fields of claims, volumes, attachments, storage classes and the CSI kinds. */
final class StorageSpec {
    private record InTreeType(String field, String provisioner, String driver) {}

    private static final List<InTreeType> MIGRATED = List.of(
            new InTreeType("awsElasticBlockStore", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"),
            new InTreeType("gcePersistentDisk", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"),
            new InTreeType("azureDisk", "kubernetes.io/azure-disk", "disk.csi.azure.com"),
            new InTreeType("azureFile", "kubernetes.io/azure-file", "file.csi.azure.com"),
            new InTreeType("cinder", "kubernetes.io/cinder", "cinder.csi.openstack.org"),
            new InTreeType("vsphereVolume", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"),
            new InTreeType("portworxVolume", "kubernetes.io/portworx-volume", "pxd.portworx.com"));
    private static final Map<String, String> DRIVER_BY_FIELD =
            MIGRATED.stream().collect(Collectors.toMap(InTreeType::field, InTreeType::driver));
    private static final Map<String, String> DRIVER_BY_PROVISIONER =
            MIGRATED.stream().collect(Collectors.toMap(InTreeType::provisioner, InTreeType::driver));

    private String storageClass = "";
    private String driver = "";
    private @Nullable String volumeName;
    private @Nullable String claim;
    private @Nullable NodeSelector topology;
    private List<String> accessModes = List.of();
    private long bytes;
    private long largestVolume = -1;
    private boolean waitsForConsumer;
    private boolean tracksCapacity;
    private Resources attachLimits = Resources.NONE;
    private Selector nodes = Selector.NOTHING;

    void read(String field, Cursor in) {
        switch (field) {
            case "storageClassName" -> storageClass = in.word();
            case "volumeName" -> volumeName = in.wordOrNull();
            case "accessModes" -> accessModes = in.words();
            case "capacity" -> bytes = in.at("storage", Cursor::bytes, 0L);
            case "claimRef" -> readClaim(in);
            case "nodeAffinity" -> topology = in.at("required", terms -> in.intern(Selectors.nodes(terms)));
            case "csi" -> driver = in.at("driver", Cursor::word, driver);
            case "attacher" -> driver = in.word();
            case "source" -> volumeName = in.at("persistentVolumeName", Cursor::word);
            case "storageCapacity" -> tracksCapacity = in.flag();
            case "drivers" -> in.forEach(() -> readAttachLimit(in));
            default -> {
                String migrated = DRIVER_BY_FIELD.get(field);
                if (migrated != null && in.present()) {
                    driver = migrated;
                }
            }
        }
    }

    /** StorageClass and CSIStorageCapacity have no spec. */
    void readTopLevel(String field, Cursor in) {
        switch (field) {
            case "provisioner" -> driver = in.word();
            case "volumeBindingMode" -> waitsForConsumer = in.text().equals("WaitForFirstConsumer");
            case "allowedTopologies" -> {
                List<NodeSelector.Term> terms = in.list(Selectors::term);
                topology = terms.isEmpty() ? null : new NodeSelector(terms);
            }
            case "storageClassName" -> storageClass = in.word();
            case "nodeTopology" -> nodes = Selectors.labels(in);
            case "capacity" -> bytes = in.bytes();
            case "maximumVolumeSize" -> largestVolume = in.isNull() ? -1 : in.bytes();
            default -> {}
        }
    }

    VolumeClaim toClaim(Metadata metadata, Spec spec, Status status) {
        return new VolumeClaim(
                metadata.namespace,
                metadata.name,
                Objects.requireNonNullElse(metadata.legacyStorageClass, storageClass),
                volumeName,
                spec.pod.whole.requests.get("storage"),
                accessModes,
                Objects.requireNonNullElse(spec.selector, Selector.EVERYTHING),
                metadata.selectedNode,
                metadata.deleted != null || status.phase.equals("Lost"));
    }

    Volume toVolume(Metadata metadata, Status status) {
        return new Volume(
                metadata.name,
                metadata.labels,
                Objects.requireNonNullElse(metadata.legacyStorageClass, storageClass),
                driver,
                topology,
                bytes,
                accessModes,
                claim,
                status.phase.equals("Available"),
                metadata.provisioned,
                metadata.deleted != null);
    }

    /** Null for an inline volume's, which the scheduler does not count. */
    @Nullable
    VolumeAttachment toAttachment(Metadata metadata, @Nullable String nodeName) {
        return nodeName == null || volumeName == null
                ? null
                : new VolumeAttachment(metadata.name, driver, nodeName, volumeName);
    }

    StorageClass toClass(Metadata metadata) {
        return new StorageClass(
                metadata.name, DRIVER_BY_PROVISIONER.getOrDefault(driver, driver), waitsForConsumer, topology);
    }

    CsiNode toCsiNode(Metadata metadata) {
        return new CsiNode(metadata.name, attachLimits);
    }

    CsiDriver toDriver(Metadata metadata) {
        return new CsiDriver(metadata.name, tracksCapacity);
    }

    StorageCapacity toCapacity() {
        return new StorageCapacity(storageClass, nodes, largestVolume < 0 ? bytes : largestVolume);
    }

    private void readClaim(Cursor in) {
        Labels reference = in.isNull() ? Labels.NONE : claimReference(in);
        if (reference.has("name")) {
            claim = Objects.requireNonNullElse(reference.get("namespace"), "default") + "/" + reference.get("name");
        }
    }

    private static Labels claimReference(Cursor in) {
        Map<String, String> parts = new HashMap<>();
        for (String field : in.fields()) {
            if (field.equals("namespace") || field.equals("name")) {
                parts.put(field, in.text());
            }
        }
        return Labels.of(parts);
    }

    private void readAttachLimit(Cursor in) {
        String name = "";
        int count = -1;
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.word();
                case "allocatable" -> count = in.at("count", each -> each.integer(-1), -1);
                default -> {}
            }
        }
        if (count >= 0) {
            attachLimits = in.intern(attachLimits.with(name, count));
        }
    }
}
