package dev.outrigger.engine.devices;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceClass;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.PodResourceClaim;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceClaimTemplate;
import dev.outrigger.engine.model.ResourceSlice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Pods that claim devices through Dynamic Resource Allocation. */
class DevicesTest {
    private static final String DRIVER = "gpu.example.com";
    private static final DeviceClass GPU = new DeviceClass("gpu", List.of(), "example.com/gpu");
    private static final String FITS = "FITS_EXISTING";

    /** Stands in for the CEL expression that compares a device's model. */
    private record Model(String name) implements DeviceSelector {
        @Override
        public Optional<String> problem() {
            return name.isEmpty() ? Optional.of("a selector that does not compile") : Optional.empty();
        }

        @Override
        public boolean matches(Device device) {
            if (name.equals("failing")) {
                throw new Failure("its selector fails");
            }
            return device.attribute("model").value().equals(name);
        }
    }

    @TestFactory
    List<DynamicTest> aClaimIsMetAsTheSchedulerWouldMeetIt() {
        DeviceClaim.Option admin = new DeviceClaim.Option("r", "gpu", List.of(), 2, true, List.of(), "");
        return new Table()
                .row("by count", oneNode(claim(gpus(2)), "small", "small"), DevicesTest::verdict, FITS)
                .row("not by too few", oneNode(claim(gpus(3)), "small", "small"), DevicesTest::verdict, "NO_GROUP")
                .row("by selector", oneNode(claim(gpus(1, "large")), "small", "large"), DevicesTest::verdict, FITS)
                .row(
                        "by going back on a first choice",
                        oneNode(claim(gpus(1), gpus(1, "small")), "small", "large"),
                        DevicesTest::verdict,
                        FITS)
                .row(
                        "by the second of firstAvailable",
                        oneNode(
                                new DeviceClaim(
                                        List.of(new DeviceClaim.Request(List.of(gpus(1, "huge"), gpus(2, "small")))),
                                        List.of()),
                                "small",
                                "small"),
                        DevicesTest::verdict,
                        FITS)
                .row(
                        "matchAttribute finds the equal pair",
                        oneNode(constrained(false), "small", "large", "large"),
                        DevicesTest::verdict,
                        FITS)
                .row(
                        "and fails without one",
                        oneNode(constrained(false), "small", "large"),
                        DevicesTest::verdict,
                        "NO_GROUP")
                .row(
                        "distinctAttribute fails on equals",
                        oneNode(constrained(true), "small", "small"),
                        DevicesTest::verdict,
                        "NO_GROUP")
                .row(
                        "all devices, if all are free",
                        oneNode(claim(gpus(DeviceClaim.Option.ALL)), "small", "large"),
                        DevicesTest::verdict,
                        FITS)
                .row(
                        "a new node, if one is held",
                        oneNode(claim(gpus(DeviceClaim.Option.ALL)), "small", "large")
                                .and(held("a", 0)),
                        DevicesTest::verdict,
                        "SCALE_UP")
                .row(
                        "admin access gets held devices",
                        oneNode(claim(admin), "small", "small").and(held("a", 0)),
                        DevicesTest::verdict,
                        FITS)
                .rows();
    }

    @TestFactory
    List<DynamicTest> newNodesAreExpectedToHaveDevices() {
        return new Table()
                .grows(
                        "as many as a sibling has",
                        oneNode(claim(gpus(1)), "small", "small").and(trainer().times(6)),
                        "general+3")
                .grows(
                        "as the group's last node had",
                        afterItsLastNode().and(trainer().times(4)),
                        "general+2")
                .grows("as declared", declared(4).and(trainer().times(5)), "general+2")
                .grows(
                        "as the provider expects",
                        Situation.of(
                                GPU,
                                template(claim(gpus(1))),
                                trainer().times(2),
                                group("general")
                                        .with(group ->
                                                group.devices(List.of(Device.of(DRIVER, Map.of(), Labels.NONE))))),
                        "general+2")
                .grows(
                        "a declaration gives way to what a node published",
                        afterItsLastNode()
                                .set("nodeDevices", declaration(4))
                                .and(trainer().times(4)),
                        "general+2")
                .grows("none, if nothing is known", Situation.of(GPU, template(claim(gpus(1))), trainer()), "")
                .grows(
                        "and they serve the class's extended resource",
                        declared(2)
                                .and(pod("legacy")
                                        .asks("cpu=100m example.com/gpu=1")
                                        .times(3)),
                        "general+2")
                .podOutcome(
                        "a young node without its slices is still starting",
                        declared(2).and(node("a").aged("1m"), trainer()),
                        "trainer-0",
                        "FITS_UPCOMING")
                .rows();
    }

    @TestFactory
    List<DynamicTest> thePredictionSaysWhereItsDevicesComeFrom() {
        return new Table()
                .row("nodes", twoNodes(), DevicesTest::predicted, "3 NODES SEEN")
                .row("memory", afterItsLastNode(), DevicesTest::predicted, "2 MEMORY SEEN")
                .row("the configuration", declared(4), DevicesTest::predicted, "4 CONFIGURATION EXPECTED")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aNodeIsJudgedByItsDevices() {
        return new Table()
                .removable("an idle one goes", Situation.of(GPU, node("a"), slice("a", "small")), "a")
                .removable(
                        "a pod moves to free devices elsewhere",
                        twoNodes()
                                .and(
                                        trainer().on("a"),
                                        held("a", 0),
                                        pod("db").ownedBy(null).on("b")),
                        "a")
                .removable(
                        "but not to a node without any",
                        Situation.of(
                                GPU,
                                template(claim(gpus(1))),
                                node("a"),
                                node("b"),
                                slice("a", "small", "small", "small"),
                                trainer().on("a"),
                                held("a", 0),
                                pod("db").ownedBy(null).on("b")),
                        "")
                .removable(
                        "most devices in use keep it, however idle its CPUs",
                        twoNodes()
                                .and(
                                        trainer().on("a").times(2),
                                        held("a", 0),
                                        held("a", 1),
                                        pod("db").ownedBy(null).on("b")),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aBadClaimAffectsItsOwnPodAlone() {
        DeviceClaim.Option consumable = new DeviceClaim.Option("r", "gpu", List.of(), 1, false, List.of(), "capacity");
        Table table = new Table();
        Map.of(
                        "a selector that does not compile", gpus(1, ""),
                        "its selector fails", gpus(1, "failing"),
                        "a device request with capacity", consumable,
                        "DeviceClass tpu does not exist", DeviceClaim.Option.of("r", "tpu", 1))
                .forEach((why, option) -> table.row(
                        why,
                        declared(2)
                                .and(
                                        new ResourceClaimTemplate("shop", "bad", claim(option)),
                                        claiming("bad"),
                                        trainer()),
                        decision -> List.of(
                                decision.growth(),
                                decision.pod("bad-0").reasons().stream()
                                        .anyMatch(reason -> reason.message().contains(why))),
                        List.of("general+1", true)));
        return table.rows();
    }

    private static String predicted(Decision decision) {
        return decision.plan().groups().get(0).templateFacts().stream()
                .filter(fact -> fact.name().equals(DRIVER))
                .map(fact -> fact.values().get(0) + " " + fact.source() + " " + fact.certainty())
                .findFirst()
                .orElse("");
    }

    private static String verdict(Decision decision) {
        return decision.pod("trainer-0").verdict().name();
    }

    private static Situation oneNode(DeviceClaim claim, String... models) {
        return Situation.of(GPU, node("a"), slice("a", models), template(claim), trainer());
    }

    private static Situation twoNodes() {
        return Situation.of(
                GPU,
                template(claim(gpus(1))),
                node("a"),
                node("b"),
                slice("a", "small", "small", "small"),
                slice("b", "small", "small", "small"));
    }

    private static Situation afterItsLastNode() {
        return Situation.of(GPU, template(claim(gpus(1))), node("a"), slice("a", "small", "small"))
                .watchedFor("1m")
                .without("a");
    }

    private static Situation declared(int count) {
        return Situation.of(GPU, template(claim(gpus(1)))).set("nodeDevices", declaration(count));
    }

    private static List<Map<String, Object>> declaration(int count) {
        return List.of(Map.of(
                "nodeSelector",
                Map.of("pool", "general"),
                "driver",
                DRIVER,
                "count",
                count,
                "attributes",
                Map.of("model", "small")));
    }

    private static PodBuilder trainer() {
        return claiming("trainer");
    }

    private static PodBuilder claiming(String name) {
        return pod(name).with(shape -> shape.resourceClaims(List.of(new PodResourceClaim("gpu", name, true))));
    }

    private static ResourceClaimTemplate template(DeviceClaim claim) {
        return new ResourceClaimTemplate("shop", "trainer", claim);
    }

    private static ResourceClaim held(String node, int device) {
        return new ResourceClaim(
                "shop",
                node + "-" + device,
                claim(gpus(1)),
                new ResourceClaim.Allocation(List.of(ResourceSlice.idOf(DRIVER, node, "gpu-" + device)), null),
                false);
    }

    private static DeviceClaim constrained(boolean distinct) {
        return new DeviceClaim(
                claim(gpus(2)).requests(), List.of(new DeviceClaim.Constraint(List.of(), DRIVER + "/model", distinct)));
    }

    private static DeviceClaim claim(DeviceClaim.Option... requests) {
        return new DeviceClaim(
                Stream.of(requests)
                        .map(only -> new DeviceClaim.Request(List.of(only)))
                        .toList(),
                List.of());
    }

    private static DeviceClaim.Option gpus(int count, String... models) {
        return DeviceClaim.Option.of("r", "gpu", count)
                .withSelectors(Stream.of(models).<DeviceSelector>map(Model::new).toList());
    }

    private static ResourceSlice slice(String node, String... models) {
        return new ResourceSlice(
                node,
                DRIVER,
                node,
                1,
                1,
                IntStream.range(0, models.length)
                        .mapToObj(index -> new ResourceSlice.Entry(
                                ResourceSlice.idOf(DRIVER, node, "gpu-" + index),
                                Device.of(
                                        DRIVER,
                                        Map.of(
                                                "model",
                                                new Device.Attribute(Device.Attribute.Type.STRING, models[index])),
                                        Labels.NONE),
                                node,
                                null))
                        .toList());
    }
}
