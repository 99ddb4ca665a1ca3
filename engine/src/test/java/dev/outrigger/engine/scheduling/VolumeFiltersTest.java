package dev.outrigger.engine.scheduling;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;

import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.CsiDriver;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class VolumeFiltersTest {
    private static final String FITS = "FITS_EXISTING";
    private static final String DOES_NOT = "NO_GROUP DoesNotFit";
    private static final StorageClass LOCAL = new StorageClass("class", "kubernetes.io/no-provisioner", true, null);
    private static final StorageClass DYNAMIC = new StorageClass("class", "disk.csi", true, null);

    @TestFactory
    List<DynamicTest> aPodFollowsItsVolumes() {
        return new Table()
                .podOutcome(
                        "a missing claim keeps it off every node",
                        Situation.of(node("a"), pod("db").claims("data")),
                        "db-0",
                        "NO_GROUP VolumeUnavailable DoesNotFit")
                .podOutcome(
                        "an old volume's zone label may list several zones",
                        withVolume(Labels.of(WellKnownLabels.LEGACY_ZONE, "x__y"), null)
                                .and(node("a").zone("y")),
                        "db-0",
                        FITS)
                .podOutcome(
                        "an old volume's zone label rules out other zones",
                        withVolume(Labels.of(WellKnownLabels.LEGACY_ZONE, "x__y"), null)
                                .and(node("a").zone("z")),
                        "db-0",
                        DOES_NOT)
                .grows(
                        "an empty group has the CSI driver's zone label without being told",
                        withVolume(Labels.NONE, NodeSelector.of(Requirement.in("topology.ebs.csi.aws.com/zone", "y")))
                                .and(group("x").zonal("x"), group("y").zonal("y")),
                        "y+1")
                .grows(
                        "a group that spans zones grows if the volume's is among its emptiest",
                        withVolume(Labels.NONE, NodeSelector.of(Requirement.in(WellKnownLabels.ZONE, "y")))
                                .and(group("general").with(group -> group.zones(List.of("x", "y")))),
                        "general+1")
                .podOutcome(
                        "a node's own topology label is not copied to new nodes",
                        withVolume(Labels.NONE, NodeSelector.of(Requirement.in("lvm/node", "a")))
                                .and(
                                        node("a").label("lvm/node", "a"),
                                        pod("full").cpu("4").on("a")),
                        "db-0",
                        DOES_NOT)
                .podOutcome("a free local volume serves the first claim", twoClaimsOneLocalVolume(), "one-0", FITS)
                .podOutcome(
                        "a free local volume does not serve a second claim",
                        twoClaimsOneLocalVolume(),
                        "two-0",
                        DOES_NOT)
                .podOutcome(
                        "a free local volume does not serve both claims of one pod",
                        twoClaimsOneLocalVolume()
                                .without("one")
                                .without("two")
                                .and(pod("db").claims("one", "two")),
                        "db-0",
                        DOES_NOT)
                .podOutcome("a driver that tracks capacity needs enough of it", withCapacity(9), "db-0", DOES_NOT)
                .podOutcome("a driver with enough capacity provisions the volume", withCapacity(10), "db-0", FITS)
                .podOutcome("a ReadWriteOncePod claim serves one pod", shared("ReadWriteOncePod"), "db-0", DOES_NOT)
                .removable(
                        "a ReadWriteOncePod claim moves with its pod",
                        shared("ReadWriteOncePod")
                                .without("db")
                                .and(node("b"), pod("busy").cpu("3").on("b")),
                        "a")
                .podOutcome(
                        "a volume that is attached already costs no attachment", shared("ReadWriteMany"), "db-0", FITS)
                .rows();
    }

    private static Situation withVolume(Labels labels, NodeSelector affinity) {
        return Situation.of(
                pod("db").claims("data"), claim("data", "disk", "ReadWriteOnce"), volume(labels, affinity, false));
    }

    private static Situation twoClaimsOneLocalVolume() {
        return Situation.of(
                node("a"),
                LOCAL,
                volume(Labels.NONE, NodeSelector.of(Requirement.in(WellKnownLabels.HOSTNAME, "a")), true),
                pod("one").claims("one"),
                claim("one", null, "ReadWriteOnce"),
                pod("two").claims("two"),
                claim("two", null, "ReadWriteOnce"));
    }

    private static Situation withCapacity(long bytes) {
        return Situation.of(
                node("a"),
                DYNAMIC,
                new CsiDriver("disk.csi", true),
                new StorageCapacity("class", Selector.EVERYTHING, bytes),
                pod("db").claims("data"),
                claim("data", null, "ReadWriteOnce"));
    }

    private static Situation shared(String accessMode) {
        return Situation.of(
                node("a").attaches("disk.csi", 1),
                pod("holder").claims("data").on("a"),
                pod("db").claims("data"),
                claim("data", "disk", accessMode),
                volume(Labels.NONE, null, false));
    }

    private static VolumeClaim claim(String name, String volume, String accessMode) {
        return new VolumeClaim(
                "shop", name, "class", volume, 10, List.of(accessMode), Selector.EVERYTHING, null, false);
    }

    private static Volume volume(Labels labels, NodeSelector affinity, boolean free) {
        return new Volume(
                "disk", labels, "class", "disk.csi", affinity, 10, List.of("ReadWriteOnce"), null, free, false, false);
    }
}
