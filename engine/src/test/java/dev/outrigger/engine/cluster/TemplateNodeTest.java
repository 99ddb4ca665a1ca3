package dev.outrigger.engine.cluster;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.model.WellKnownLabels.FAULT_DOMAIN;
import static dev.outrigger.engine.model.WellKnownLabels.HOSTNAME;
import static dev.outrigger.engine.model.WellKnownLabels.INSTANCE_TYPE;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.GroupBuilder;
import dev.outrigger.engine.fixture.NodeBuilder;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.CsiDriver;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.PodResources;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** What a group's next node is predicted to be. */
class TemplateNodeTest {
    private static final String WINDOWS_ADDRESS = "vpc.amazonaws.com/PrivateIPv4Address";
    private static final String ZONE_ID = "topology.k8s.aws/zone-id";
    private static final long GIB = 1L << 30;

    @TestFactory
    List<DynamicTest> aYoungNodeIsGivenTimeToFinish() {
        return new Table()
                .podOutcome(
                        "for a resource that its siblings have",
                        withYoungNode("1m", pod("web").asks("cpu=3 " + WINDOWS_ADDRESS + "=1")),
                        "web-0",
                        "FITS_UPCOMING")
                .podOutcome(
                        "for a label that an affinity needs",
                        withYoungNode(
                                "1m",
                                pod("web")
                                        .cpu("3")
                                        .with(spec -> spec.nodeAffinity(NodeSelector.of(new Requirement(
                                                "network-ready", Requirement.Operator.EXISTS, List.of()))))),
                        "web-0",
                        "FITS_UPCOMING")
                .grows(
                        "and the group grows for the pods that it cannot hold",
                        withYoungNode(
                                "1m",
                                pod("web")
                                        .cpu("3")
                                        .selects("network-ready", "true")
                                        .times(3)),
                        "general+2")
                .podOutcome(
                        "but not if no pod needs what it lacks",
                        withYoungNode("1m", pod("web").cpu("3")),
                        "web-0",
                        "FITS_EXISTING")
                .podOutcome(
                        "and not after five minutes",
                        withYoungNode("6m", pod("web").cpu("3").selects("network-ready", "true")),
                        "web-0",
                        "NO_GROUP DoesNotFit")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aLabelHasEveryValueThatTheNodesHave() {
        return new Table()
                .grows(
                        "a pod that accepts each value is served",
                        twoTypes(accepting(INSTANCE_TYPE, "m5", "m6").times(3)),
                        "general+3")
                .grows(
                        "a pod that accepts one value gets a single trial node",
                        twoTypes(accepting(INSTANCE_TYPE, "m6").times(3)),
                        "general+1")
                .grows(
                        "so does a pod that excludes one",
                        twoTypes(pod("web")
                                .cpu("3")
                                .times(3)
                                .with(spec -> spec.nodeAffinity(NodeSelector.of(
                                        new Requirement(INSTANCE_TYPE, Requirement.Operator.NOT_IN, List.of("m5")))))),
                        "general+1")
                .grows("a pod that accepts none gets nothing", twoTypes(accepting(INSTANCE_TYPE, "c5")), "")
                .grows(
                        "a pod that only the larger type holds gets a trial node",
                        full(
                                        node("a").label(INSTANCE_TYPE, "m5"),
                                        node("b")
                                                .label(INSTANCE_TYPE, "m5-large")
                                                .has("cpu=8"))
                                .and(
                                        pod("more").cpu("4").on("b"),
                                        pod("web").cpu("6").times(2)),
                        "general+1")
                .grows(
                        "the values are remembered for an empty group",
                        twoTypes(accepting(INSTANCE_TYPE, "m5", "m6"))
                                .watchedFor("1m")
                                .without("a")
                                .without("b")
                                .without("full"),
                        "general+1")
                .grows(
                        "a pod that selects one node by a label of its own gets nothing",
                        full(node("a").label("serial", "1"), node("b").label("serial", "2"))
                                .and(accepting("serial", "1")),
                        "")
                .grows(
                        "a spread over fault domains gets all its nodes at once",
                        full(node("a").label(FAULT_DOMAIN, "1"), node("b").label(FAULT_DOMAIN, "2"))
                                .and(pod("web").cpu("3").spreads(FAULT_DOMAIN).times(4)),
                        "general+4")
                .grows(
                        "and so does one over zone IDs",
                        full(
                                        node("a").zone("x").label(ZONE_ID, "az1"),
                                        node("b").zone("y").label(ZONE_ID, "az2"))
                                .and(pod("web").cpu("3").spreads(ZONE_ID).times(4)),
                        "general+4")
                .rows();
    }

    @TestFactory
    List<DynamicTest> theNewestNodesOutrankAnOldOne() {
        GroupBuilder undeclared = group("general").with(group -> group.template(null));
        return new Table()
                .grows(
                        "in a label's value",
                        full(
                                        node("a").label("image", "old"),
                                        node("b").label("image", "new").aged("2h"),
                                        node("c").label("image", "new").aged("1h"))
                                .and(undeclared, accepting("image", "new").times(2)),
                        "general+2")
                .grows(
                        "in a label that the old one lacks",
                        full(
                                        node("a"),
                                        node("b").label("image", "new").aged("2h"),
                                        node("c").label("image", "new").aged("1h"))
                                .and(undeclared, accepting("image", "new").times(2)),
                        "general+2")
                .grows(
                        "in size, with no template from the provider",
                        full(
                                        node("a"),
                                        node("b").has("memory=64Gi").aged("2h"),
                                        node("c").has("memory=64Gi").aged("1h"))
                                .and(undeclared, pod("web").asks("cpu=1 memory=40Gi")),
                        "general+1")
                .grows(
                        "but one new node does not",
                        full(
                                        node("a"),
                                        node("b"),
                                        node("c").label("image", "new").aged("1h"))
                                .and(undeclared, accepting("image", "new")),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> aDaemonPodHasTheSizeThatAdmissionGivesIt() {
        return new Table()
                .grows("an injected sidecar leaves room for one pod and not two", withSidecar("7"), "general+2")
                .grows("a pod of an earlier template shows nothing", withSidecar("6"), "general+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> storageComesWithTheNode() {
        return new Table()
                .grows(
                        "a daemon's local volumes serve one claim each",
                        withClaims(3, 10).and(localVolume("a", 1, true), localVolume("a", 2, true)),
                        "general+2")
                .grows("but no larger claim", withClaims(1, 200).and(localVolume("a", 1, true)), "")
                .grows(
                        "a volume that someone made by hand is not expected again",
                        withClaims(1, 10).and(localVolume("a", 1, false)),
                        "")
                .grows(
                        "a driver's capacity is shared by the claims",
                        withClaims(3, 40).and(capacityOn("a")),
                        "general+2")
                .grows(
                        "and is remembered for an empty group",
                        withClaims(1, 40)
                                .and(capacityOn("a"))
                                .watchedFor("1m")
                                .without("a")
                                .without("full"),
                        "general+1")
                .grows(
                        "capacity that only some nodes have is not expected",
                        withClaims(1, 40)
                                .and(
                                        capacityOn("a"),
                                        node("b"),
                                        pod("full").cpu("4").on("b")),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> eachPartSaysWhereItComesFrom() {
        return new Table()
                .row(
                        "the provider, for a group that never had a node",
                        Situation.of(),
                        fact("cpu"),
                        "[4] PROVIDER EXPECTED")
                .row("its nodes", Situation.of(node("a").has("cpu=3900m")), fact("cpu"), "[3900m] NODES SEEN")
                .row(
                        "memory, once they have gone",
                        Situation.of(node("a").has("cpu=3900m"))
                                .watchedFor("1m")
                                .without("a"),
                        fact("cpu"),
                        "[3900m] MEMORY SEEN")
                .row("a label that varies", twoTypes(pod("web")), fact(INSTANCE_TYPE), "[m5, m6] NODES VARIES")
                .row(
                        "a declared label that the nodes lack",
                        Situation.of(group("general").label("tier", "web"), node("a")),
                        fact("tier"),
                        "[web] PROVIDER DOUBTED")
                .row(
                        "an enlarged daemon pod",
                        withSidecar("7"),
                        fact("shop/mesh"),
                        "[cpu 1, memory 128Mi] RUNNING_POD SEEN")
                .rows();
    }

    private static Function<Decision, Object> fact(String name) {
        return decision -> decision.plan().groups().get(0).templateFacts().stream()
                .filter(fact -> fact.name().equals(name))
                .map(fact -> fact.values() + " " + fact.source() + " " + fact.certainty())
                .collect(Collectors.joining());
    }

    /** Nodes called a, b and so on, whose four cores are taken. */
    private static Situation full(NodeBuilder... nodes) {
        Situation situation = Situation.of((Object[]) nodes);
        IntStream.range(0, nodes.length)
                .forEach(index -> situation.and(pod("full").cpu("4").on(Character.toString('a' + index))));
        return situation;
    }

    private static Situation withYoungNode(String age, PodBuilder pending) {
        return full(node("a").has(WINDOWS_ADDRESS + "=14").label("network-ready", "true"))
                .and(node("young").aged(age), pending);
    }

    private static Situation twoTypes(PodBuilder pending) {
        return full(node("a").label(INSTANCE_TYPE, "m5"), node("b").label(INSTANCE_TYPE, "m6"))
                .and(pending);
    }

    private static PodBuilder accepting(String key, String... values) {
        return pod("web").cpu("3").with(spec -> spec.nodeAffinity(NodeSelector.of(Requirement.in(key, values))));
    }

    private static Situation withSidecar(String podGeneration) {
        return full(node("a"))
                .and(
                        new DaemonSet(
                                "shop",
                                "mesh",
                                Labels.NONE,
                                PodShape.builder().build(),
                                List.of(),
                                PodResources.of(Situation.resources("cpu=100m")),
                                null,
                                "7"),
                        pod("mesh")
                                .ownedBy("DaemonSet")
                                .label(DaemonSet.GENERATION_LABEL, podGeneration)
                                .cpu("1")
                                .on("a"),
                        pod("web").cpu("1800m").times(2));
    }

    private static Situation withClaims(int pods, long gibibytes) {
        Situation situation = full(node("a"))
                .and(new StorageClass("local", "local.csi", true, null), new CsiDriver("local.csi", true));
        IntStream.range(0, pods)
                .mapToObj(index -> "db" + index)
                .forEach(name -> situation.and(
                        pod(name).claims(name),
                        new VolumeClaim(
                                "shop",
                                name,
                                "local",
                                null,
                                gibibytes * GIB,
                                List.of(),
                                Selector.EVERYTHING,
                                null,
                                false)));
        return situation;
    }

    private static Volume localVolume(String node, int number, boolean provisioned) {
        return new Volume(
                node + "-disk-" + number,
                Labels.NONE,
                "local",
                "",
                NodeSelector.of(Requirement.in(HOSTNAME, node)),
                100 * GIB,
                List.of(),
                "shop/other",
                false,
                provisioned,
                false);
    }

    private static StorageCapacity capacityOn(String node) {
        return new StorageCapacity("local", Selector.of(Labels.of(HOSTNAME, node)), 100 * GIB);
    }
}
