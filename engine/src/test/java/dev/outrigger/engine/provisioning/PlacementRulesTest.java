package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.model.WellKnownLabels.HOSTNAME;
import static dev.outrigger.engine.model.WellKnownLabels.INSTANCE_TYPE;
import static dev.outrigger.engine.model.WellKnownLabels.ZONE;

import dev.outrigger.engine.fixture.GroupBuilder;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Pods whose node depends on a zone, on other pods or on the scheduler's earlier choice. */
class PlacementRulesTest {
    @TestFactory
    List<DynamicTest> aGroupThatSpansZonesServesAPodThatNeedsOne() {
        return new Table()
                .grows(
                        "with one node, if the cloud would launch there next",
                        spanning("x", "y").and(volumeIn("db", "z")),
                        "general+1")
                .grows(
                        "with one node at a time, if the cloud has a choice",
                        spanning("x").and(volumeIn("db", "z")),
                        "general+1")
                .grows("after the emptier zones", spanning("x", "y").and(volumeIn("db", "y")), "general+2")
                .grows(
                        "one replica in each zone takes no extra node",
                        spanning()
                                .and(volumeIn("db0", "z"))
                                .and(volumeIn("db1", "x"))
                                .and(volumeIn("db2", "y")),
                        "general+3")
                .grows(
                        "it shares the nodes that other pods get",
                        spanning()
                                .and(pod("web")
                                        .cpu("500m")
                                        .avoids("web", HOSTNAME)
                                        .times(3))
                                .and(volumeIn("db", "z")),
                        "general+3")
                .podOutcome(
                        "a node on order for its zone is enough",
                        spanning("x", "y").and(threeZones().unfilled(1)).and(volumeIn("db", "z")),
                        "db-0",
                        "FITS_UPCOMING")
                .grows(
                        "a group in that zone alone comes first",
                        spanning("x", "y").and(group("zonal").label(ZONE, "y")).and(volumeIn("db", "y")),
                        "zonal+1")
                .grows(
                        "nothing is launched if the maximum comes before its zone",
                        spanning("x", "y").and(threeZones().max(3)).and(volumeIn("db", "y")),
                        "")
                .grows(
                        "or might come before it",
                        spanning().and(threeZones().max(2)).and(volumeIn("db", "y")),
                        "")
                .grows("nor for a zone that is far ahead", spanning("x", "x").and(volumeIn("db", "x")), "")
                .grows("nor for a zone that the group lacks", spanning("x").and(volumeIn("db", "w")), "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> podsTiedByAffinityArePlacedTogetherOrNotAtAll() {
        return new Table()
                .grows(
                        "replicas go to the zone that has room for all",
                        zonalGroups()
                                .and(
                                        group("x").label(ZONE, "x").max(1),
                                        pod("web").cpu("3").joins("web", ZONE).times(3)),
                        "y+3")
                .grows(
                        "replicas for which no zone has room get nothing",
                        Situation.of(
                                group("x").label(ZONE, "x").max(2),
                                group("y").label(ZONE, "y").max(2),
                                pod("web").cpu("3").joins("web", ZONE).times(3)),
                        "")
                .grows(
                        "nor do replicas that no one node holds",
                        Situation.of(pod("web").cpu("3").joins("web", HOSTNAME).times(2)),
                        "")
                .grows(
                        "a limit on one scan's growth does not hold them back",
                        Situation.of(
                                        group("x").label(ZONE, "x"),
                                        pod("web").cpu("3").joins("web", ZONE).times(3))
                                .set("maxNodesPerScaleup", 2),
                        "x+2")
                .grows(
                        "a pod goes to the zone that its follower needs",
                        zonalGroups()
                                .and(
                                        pod("cache").cpu("3"),
                                        pod("web").cpu("3").joins("cache", ZONE).selects(ZONE, "y")),
                        "y+2")
                .grows(
                        "pods that share a node get one that holds both",
                        Situation.of(
                                        group("small"),
                                        group("large").has("cpu=8"),
                                        pod("cache").cpu("3"),
                                        pod("web").cpu("3").joins("cache", HOSTNAME))
                                .set("expander", "least-waste"),
                        "large+1")
                .grows(
                        "pods that need each other but different zones get nothing",
                        zonalGroups()
                                .and(
                                        paired("one").selects(ZONE, "x"),
                                        paired("two").selects(ZONE, "y")),
                        "")
                .grows(
                        "a pod is not held back by a follower that cannot run",
                        zonalGroups()
                                .and(
                                        pod("cache").cpu("3").selects(ZONE, "x"),
                                        pod("web").cpu("30").joins("cache", ZONE)),
                        "x+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aNominationExpires() {
        return new Table()
                .podOutcome(
                        "not while its victim is within its grace period",
                        nominated(pod("victim").cpu("3").stopping().on("a")),
                        "urgent-0",
                        "FITS_EXISTING Nominated")
                .podOutcome(
                        "once its victim is long overdue",
                        nominated(pod("victim").cpu("3").graceEnded("6m").on("a")),
                        "urgent-0",
                        "SCALE_UP")
                .podOutcome(
                        "not for an overdue pod whose capacity it does not need",
                        nominated(pod("victim").cpu("3").stopping().on("a"))
                                .and(pod("stuck").graceEnded("1h").on("a")),
                        "urgent-0",
                        "FITS_EXISTING Nominated")
                .rows();
    }

    @TestFactory
    List<DynamicTest> anEphemeralVolumeIsMadeAgain() {
        return new Table()
                .removable("so its pod may leave the node that has it", withScratchVolume(true, true), "a")
                .removable("unless its class chooses the place by itself", withScratchVolume(true, false), "")
                .removable("a claim that only has such a name stays", withScratchVolume(false, true), "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> labelsThatThePlatformSetsDoNotStopBalancing() {
        return new Table()
                .grows(
                        "OKE's",
                        balanced(
                                Map.of(
                                        "name",
                                        "pool-1",
                                        "displayName",
                                        "oke-c1-n1",
                                        "internal_addr",
                                        "10.0.0.1",
                                        "oci.oraclecloud.com/host.rack_id",
                                        "r1"),
                                Map.of(
                                        "name",
                                        "pool-2",
                                        "displayName",
                                        "oke-c1-n2",
                                        "internal_addr",
                                        "10.0.1.1",
                                        "oci.oraclecloud.com/host.rack_id",
                                        "r2")),
                        "x+2 y+2")
                .grows(
                        "any that repeats the zone",
                        balanced(Map.of("example.com/subnet", "x"), Map.of("example.com/subnet", "y")),
                        "x+2 y+2")
                .grows(
                        "nor does a provider's estimate of the same instance type",
                        balanced(Map.of(), Map.of(INSTANCE_TYPE, "m5"))
                                .and(
                                        node("a")
                                                .in("x")
                                                .zone("x")
                                                .label(INSTANCE_TYPE, "m5")
                                                .label(WellKnownLabels.OS, "linux")
                                                .has("memory=14Gi"),
                                        pod("full").cpu("4").on("a"))
                                .set("balancingIgnoreLabel", "pool"),
                        "x+2 y+2")
                .row(
                        "but a user's own does",
                        balanced(Map.of("name", "web"), Map.of("name", "batch")),
                        decision -> decision.plan().resizes().size(),
                        1)
                .rows();
    }

    private static GroupBuilder threeZones() {
        return group("general").with(group -> group.zones(List.of("x", "y", "z")));
    }

    private static Situation spanning(String... zonesOfFullNodes) {
        Situation situation = Situation.of(threeZones());
        for (int index = 0; index < zonesOfFullNodes.length; index++) {
            situation.and(
                    node("n" + index).zone(zonesOfFullNodes[index]),
                    pod("full").cpu("4").on("n" + index));
        }
        return situation;
    }

    private static Object[] volumeIn(String pod, String zone) {
        return new Object[] {pod(pod).cpu("3").claims(pod), claim(pod), volume(pod, ZONE, zone)};
    }

    private static VolumeClaim claim(String name) {
        return new VolumeClaim("shop", name, "disk", name, 1, List.of(), Selector.EVERYTHING, null, false);
    }

    private static Volume volume(String name, String key, String value) {
        return new Volume(
                name,
                Labels.NONE,
                "disk",
                "disk.csi",
                NodeSelector.of(Requirement.in(key, value)),
                1,
                List.of(),
                "shop/" + name,
                false,
                true,
                false);
    }

    /** The expander prefers x. */
    private static Situation zonalGroups() {
        return Situation.of(
                        group("x").label(ZONE, "x"), group("y").label(ZONE, "y").has("cpu=5"))
                .set("expander", "least-waste");
    }

    private static PodBuilder paired(String name) {
        return pod(name).cpu("3").label("app", "pair").joins("pair", ZONE);
    }

    private static Situation nominated(PodBuilder victim) {
        return Situation.of(
                node("a"), victim, pod("urgent").cpu("3").priority(1000).nominatedTo("a"));
    }

    private static Situation withScratchVolume(boolean ephemeral, boolean waitsForConsumer) {
        return Situation.of(
                node("a"),
                node("b"),
                pod("anchor").cpu("3").on("b"),
                pod("web")
                        .claims("web-0-scratch")
                        .with(spec -> spec.ephemeralVolumes(ephemeral ? List.of("scratch") : List.of()))
                        .on("a"),
                claim("web-0-scratch"),
                volume("web-0-scratch", HOSTNAME, "a"),
                new StorageClass("disk", "disk.csi", waitsForConsumer, null));
    }

    private static Situation balanced(Map<String, String> inX, Map<String, String> inY) {
        GroupBuilder first = group("x").zonal("x");
        GroupBuilder second = group("y").zonal("y");
        inX.forEach(first::label);
        inY.forEach(second::label);
        return Situation.of(first, second, pod("web").cpu("3").times(4)).set("balanceSimilarNodeGroups", "true");
    }
}
