package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.fixture.Situation.resources;
import static dev.outrigger.engine.model.WellKnownLabels.HOSTNAME;
import static dev.outrigger.engine.model.WellKnownLabels.ZONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.GroupBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.LimitRange;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodResources;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.RuntimeClass;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ScaleUpTest {
    private static final String GPU = "nvidia.com/gpu";

    @TestFactory
    List<DynamicTest> packsTightly() {
        return new Table()
                .grows(
                        "hundreds of pods that first-fit decreasing would spread over 234 nodes",
                        Situation.of(
                                tenCores(),
                                pod("big").cpu("4").times(200),
                                pod("mid").cpu("3").times(400)),
                        "general+200")
                .grows(
                        "sizes that fit only one way",
                        Situation.of(
                                tenCores(),
                                pod("a").cpu("5").times(2),
                                pod("b").cpu("4").times(2),
                                pod("c").cpu("3").times(2),
                                pod("d").cpu("2").times(3)),
                        "general+3")
                .grows(
                        "CPU-heavy beside memory-heavy pods",
                        Situation.of(
                                pod("cpu").asks("cpu=1900m memory=1Gi").times(6),
                                pod("ram").asks("cpu=100m memory=7Gi").times(6)),
                        "general+3")
                .grows(
                        "a tight packing under anti-affinity",
                        Situation.of(
                                tenCores(),
                                pod("big").cpu("4").times(2),
                                pod("mid").cpu("3").times(2).avoids("mid", HOSTNAME),
                                pod("low").cpu("3").times(2)),
                        "general+2")
                .grows(
                        "nodes on order are packed as tightly as when they were launched",
                        Situation.of(
                                tenCores().unfilled(2),
                                pod("big").cpu("4").times(2),
                                pod("mid").cpu("3").times(4)),
                        "")
                .grows(
                        "a node launched for one pod makes the nodes of an earlier choice unnecessary",
                        Situation.of(
                                        group("small"),
                                        group("huge").has("cpu=32"),
                                        pod("web").cpu("3").times(3),
                                        pod("db").cpu("20"))
                                .set("expander", "least-waste"),
                        "huge+1")
                .podOutcome(
                        "at the maximum, the higher priority is served",
                        Situation.of(
                                group("general").max(1),
                                pod("a").cpu("3"),
                                pod("urgent").cpu("2").priority(10)),
                        "urgent-0",
                        "SCALE_UP")
                .rows();
    }

    @TestFactory
    List<DynamicTest> predictsTheNewNode() {
        return new Table()
                .grows(
                        "a DaemonSet's limit counts as its request",
                        sixPodsBeside(daemonSet(Resources.NONE, resources("cpu=2"), null)),
                        "general+3")
                .grows(
                        "a LimitRange supplies a DaemonSet's missing request",
                        sixPodsBeside(daemonSet(Resources.NONE, Resources.NONE, null))
                                .and(new LimitRange("agents", "defaults", resources("cpu=2"))),
                        "general+3")
                .grows(
                        "a LimitRange of another namespace is ignored",
                        sixPodsBeside(daemonSet(Resources.NONE, Resources.NONE, null))
                                .and(new LimitRange("shop", "defaults", resources("cpu=2"))),
                        "general+2")
                .grows(
                        "its RuntimeClass adds overhead",
                        sixPodsBeside(daemonSet(resources("cpu=1"), Resources.NONE, "vm"))
                                .and(new RuntimeClass("vm", resources("cpu=1"), Labels.NONE, List.of())),
                        "general+3")
                .grows(
                        "one too large for the node takes nothing",
                        sixPodsBeside(daemonSet(resources("cpu=5"), Resources.NONE, null)),
                        "general+2")
                .grows(
                        "a common start-up taint needs no flag",
                        Situation.of(group("general").taint("ebs.csi.aws.com/agent-not-ready:NoExecute"), pod("web")),
                        "general+1")
                .grows(
                        "what its nodes showed is remembered for the empty group",
                        Situation.of(node("a").has("cpu=2"))
                                .watchedFor("1m")
                                .without("a")
                                .and(pod("web").cpu("2").times(2)),
                        "general+2")
                .grows(
                        "the learned template is dropped when the launch template changes",
                        Situation.of(node("a").has("cpu=2"))
                                .watchedFor("1m")
                                .and(group("general").with(group -> group.templateVersion("2")))
                                .watchedFor("1m")
                                .without("a")
                                .and(pod("web").cpu("2").times(2)),
                        "general+1")
                .podOutcome(
                        "with no template and no node, the reason is NoTemplate",
                        Situation.of(group("general").with(group -> group.template(null)), pod("web")),
                        "web-0",
                        "NO_GROUP NoTemplate")
                .rows();
    }

    @TestFactory
    List<DynamicTest> followsTheCloudsChoiceOfZone() {
        return new Table()
                .grows(
                        "a pod that selects the fullest zone gets a node after the emptier ones",
                        Situation.of(
                                threeZones(),
                                node("a").zone("x"),
                                pod("full").cpu("4").on("a"),
                                pod("web").selects(ZONE, "x")),
                        "general+3")
                .grows(
                        "a pod that accepts all of them is served",
                        Situation.of(
                                threeZones(),
                                pod("web")
                                        .with(spec -> spec.nodeAffinity(
                                                NodeSelector.of(Requirement.in(ZONE, "x", "y", "z"))))),
                        "general+1")
                .grows(
                        "pods that spread over the zones are served",
                        Situation.of(threeZones(), pod("web").cpu("3").times(6).spreads(ZONE)),
                        "general+6")
                .grows(
                        "nodes on order for spread pods are not launched again",
                        Situation.of(
                                threeZones().unfilled(6),
                                pod("web").cpu("3").times(6).spreads(ZONE)),
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> launchesGpuNodesOnlyForPodsThatRequestGpus() {
        return new Table()
                .grows(
                        "another group is preferred, whatever the expander says",
                        Situation.of(
                                        gpus().has("cpu=16"),
                                        group("plain"),
                                        pod("web").cpu("3").times(4))
                                .set("expander", "least-nodes"),
                        "plain+4")
                .grows(
                        "a GPU group is the last resort",
                        Situation.of(
                                gpus(),
                                group("plain").max(1),
                                pod("web").cpu("3").times(2)),
                        "gpu+1 plain+1")
                .grows(
                        "a GPU node's spare capacity is used",
                        Situation.of(
                                gpus(), group("plain"), pod("web"), pod("train").asks(GPU + "=1")),
                        "gpu+1")
                .grows(
                        "a node that never advertises its GPU is no longer waited for",
                        Situation.of(
                                gpus(),
                                node("a").in("gpu").aged("20m").has(GPU + "=1"),
                                node("b").in("gpu").aged("20m"),
                                pod("train").asks(GPU + "=1").times(2)),
                        "gpu+1")
                .rows();
    }

    @TestFactory
    List<DynamicTest> saysWhyAPodIsNotHelped() {
        return new Table()
                .podOutcome(
                        "every cause in a group",
                        Situation.of(group("general").max(0), pod("web").cpu("9")),
                        "web-0",
                        "NO_GROUP DoesNotFit NodeGroupMaxSizeReached")
                .podOutcome(
                        "not yet marked unschedulable",
                        Situation.of(pod("web").status(Pod.Status.PENDING)),
                        "web-0",
                        "IGNORED NotYetJudged")
                .podOutcome(
                        "a resource claim",
                        Situation.of(pod("web").with(spec -> spec.unmodelled(List.of("a resource claim")))),
                        "web-0",
                        "IGNORED NotModelled")
                .podOutcome(
                        "its own scale-up delay",
                        Situation.of(pod("web").aged("1m").annotation(Annotations.POD_SCALE_UP_DELAY, "10m")),
                        "web-0",
                        "IGNORED PodTooYoung")
                .podOutcome(
                        "a group that cannot be read",
                        Situation.of(group("other"), pod("web").cpu("9")).unreadable("general"),
                        "web-0",
                        "NO_GROUP GroupUnreadable DoesNotFit")
                .grows(
                        "an unreadable group does not stop the others",
                        Situation.of(group("other"), pod("web")).unreadable("general"),
                        "other+1")
                .grows(
                        "an enforced minimum stops at a cluster-wide limit",
                        Situation.of(group("general").min(5))
                                .set("enforceNodeGroupMinSize", true)
                                .set("coresTotal", "0:12"),
                        "general+3")
                .rows();
    }

    @Test
    void givesTheFiguresOfEveryFilterFailure() {
        Decision decision = Situation.of(
                        group("general").taint("team=a:NoSchedule"),
                        pod("web").cpu("6").selects("disk", "ssd"))
                .decide();

        assertThat(decision.pod("web-0").reasons())
                .extracting(Reason::message)
                .containsExactly("on a new node of group general the node lacks the label disk=ssd,"
                        + " and it does not tolerate the taint team=a:NoSchedule, and it needs cpu 6 where 4 is free");
    }

    @Test
    void saysWhyTwoGroupsAreNotBalanced() {
        Decision decision = Situation.of(
                        group("x").zonal("x"),
                        group("y").zonal("y").label("team", "a").max(0),
                        pod("web"))
                .set("balanceSimilarNodeGroups", true)
                .decide();

        assertThat(decision.plan().groups().get(0).reasons())
                .extracting(Reason::message)
                .containsExactly("group x is not balanced with y: label team is absent against a");
    }

    @Test
    void theRandomExpanderIsDeterministicForTheSamePods() {
        Function<String, String> choice = name -> Situation.of(group("x"), group("y"), pod(name))
                .set("expander", "random")
                .decide()
                .growth();
        List<String> names =
                IntStream.range(0, 20).mapToObj(index -> "web" + index).toList();

        assertThat(names.stream().map(choice))
                .contains("x+1", "y+1")
                .isEqualTo(names.stream().map(choice).toList());
    }

    private static GroupBuilder tenCores() {
        return group("general").has("cpu=10 memory=64Gi").max(500);
    }

    private static GroupBuilder threeZones() {
        return group("general").with(group -> group.zones(List.of("x", "y", "z")));
    }

    private static GroupBuilder gpus() {
        return group("gpu").has(GPU + "=1");
    }

    private static Situation sixPodsBeside(DaemonSet daemonSet) {
        return Situation.of(daemonSet, pod("web").cpu("1").times(6));
    }

    private static DaemonSet daemonSet(Resources requests, Resources limits, String runtimeClass) {
        PodResources resources = new PodResources(
                List.of(new PodResources.Container(requests, limits, false, Resources.NONE)),
                List.of(),
                Resources.NONE,
                Resources.NONE,
                Resources.NONE,
                Resources.NONE,
                false);
        return new DaemonSet(
                "agents", "agent", Labels.NONE, PodShape.builder().build(), List.of(), resources, runtimeClass, "");
    }
}
