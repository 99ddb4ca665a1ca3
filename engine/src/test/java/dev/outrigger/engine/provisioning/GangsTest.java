package dev.outrigger.engine.provisioning;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;

import dev.outrigger.engine.fixture.Decision;
import dev.outrigger.engine.fixture.PodBuilder;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.fixture.Table;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.ProvisioningRequest.Condition;
import dev.outrigger.engine.model.SchedulingGroup;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Pods that are of use only together get all their nodes or none. */
class GangsTest {
    private static final String ATOMIC = ProvisioningRequest.ATOMIC;
    private static final String CHECK = ProvisioningRequest.CHECK_CAPACITY;

    @TestFactory
    List<DynamicTest> aPodGroupGetsAllItsNodesOrNone() {
        return new Table()
                .grows("all", Situation.of(gangOf(3), members(3)), "general+3")
                .grows(
                        "from several groups",
                        Situation.of(group("x").max(2), group("y").max(1), gangOf(3), members(3)),
                        "x+2 y+1")
                .grows(
                        "none, if the maximum is too low",
                        Situation.of(group("general").max(2), gangOf(3), members(3)),
                        "")
                .grows(
                        "or a limit of the cluster",
                        Situation.of(gangOf(3), members(3)).set("maxNodesTotal", 2),
                        "")
                .grows(
                        "enough for its minimum, if not for all",
                        Situation.of(group("general").max(3), gangOf(3), members(5)),
                        "general+3")
                .podOutcome(
                        "none while members are missing",
                        Situation.of(gangOf(3), members(2)),
                        "worker-0",
                        "NO_GROUP GangIncomplete")
                .grows(
                        "bound members count",
                        Situation.of(node("a"), gangOf(3), members(1).on("a"), members(2)),
                        "general+2")
                .grows(
                        "other pods are still served",
                        Situation.of(group("general").max(2), gangOf(3), members(3), pod("web")),
                        "general+1")
                .removable(
                        "a part that came is given back",
                        Situation.of(group("general").max(2), node("a"), node("b"), gangOf(3), members(3)),
                        "a b")
                .removable(
                        "a part stays while the rest is on its way",
                        Situation.of(group("general").unfilled(1), node("a"), node("b"), gangOf(3), members(3)),
                        "")
                .row(
                        "a running member is not moved",
                        Situation.of(
                                node("a"),
                                node("b"),
                                gangOf(2),
                                members(1).cpu("100m").on("a"),
                                members(1).cpu("100m").on("b")),
                        decision -> decision.why("a").contains("GangMember")
                                && decision.removable().isEmpty(),
                        true)
                .rows();
    }

    @TestFactory
    List<DynamicTest> aProvisioningRequestIsAnswered() {
        return new Table()
                .row(
                        "check-capacity, with room",
                        asking(CHECK, 1).and(node("a")),
                        GangsTest::outcome,
                        "Provisioned=true CapacityIsFound")
                .row(
                        "without room, and launches nothing",
                        asking(CHECK, 2).and(node("a")),
                        GangsTest::outcome,
                        "Provisioned=false CapacityIsNotFound")
                .row(
                        "for good, if it asks for no retry",
                        Situation.of(template(), request("job", CHECK, 2, Labels.of("noRetry", "true"))),
                        GangsTest::outcome,
                        "Failed=true CapacityIsNotFound")
                .row(
                        "two cannot have the same room",
                        asking(CHECK, 1).and(node("a"), request("later", CHECK, 1, Labels.NONE)),
                        GangsTest::outcome,
                        "Provisioned=true CapacityIsFound Provisioned=false CapacityIsNotFound")
                .row(
                        "atomic launches all nodes",
                        asking(ATOMIC, 3),
                        GangsTest::outcome,
                        "general+3 Provisioned=false NodesAreStarting")
                .row(
                        "only once",
                        asking(ATOMIC, 3).and(group("general").unfilled(3)),
                        GangsTest::outcome,
                        "Provisioned=false NodesAreStarting")
                .row(
                        "and is provisioned when they are ready",
                        asking(ATOMIC, 2).and(node("a"), node("b")),
                        GangsTest::outcome,
                        "Provisioned=true CapacityIsFound")
                .row(
                        "or launches none",
                        asking(ATOMIC, 3).and(group("general").max(2)),
                        GangsTest::outcome,
                        "Provisioned=false CapacityIsNotFound")
                .row(
                        "its template is missing",
                        Situation.of(request("job", ATOMIC, 1, Labels.NONE)),
                        GangsTest::outcome,
                        "Provisioned=false CannotBePlanned")
                .row(
                        "it asks for too many pods",
                        asking(ATOMIC, Integer.MAX_VALUE),
                        GangsTest::outcome,
                        "Failed=true Refused")
                .row(
                        "another controller's class is left alone",
                        asking("queued-provisioning.gke.io", 1),
                        GangsTest::outcome,
                        "")
                .row(
                        "nothing is answered from an incomplete read",
                        asking(CHECK, 1).and(node("a")).gap("pods could not be listed"),
                        GangsTest::outcome,
                        "")
                .rows();
    }

    @TestFactory
    List<DynamicTest> provisionedCapacityIsKeptForTenMinutes() {
        return new Table()
                .removable("its node stays", provisioned("9m"), "")
                .removable("and then goes", provisioned("11m"), "a")
                .row(
                        "which the request is told",
                        provisioned("11m"),
                        GangsTest::outcome,
                        "BookingExpired=true CapacityReservationTimeExpired")
                .grows(
                        "its pod takes the place, and needs no other",
                        provisioned("1m").and(consumer().on("a")),
                        "")
                .podOutcome(
                        "a pod of an open request gets no node of its own",
                        asking(CHECK, 1).and(consumer()),
                        "worker-0",
                        "IGNORED AwaitsRequest")
                .rows();
    }

    /** The growth, and the condition that each request got last. */
    private static String outcome(Decision decision) {
        return decision.plan().answers().stream()
                .map(request -> request.conditions().get(request.conditions().size() - 1))
                .map(condition -> condition.type() + "=" + condition.holds() + " " + condition.reason())
                .collect(Collectors.joining(" ", decision.growth() + " ", ""))
                .strip();
    }

    private static Situation provisioned(String ago) {
        return Situation.of(
                node("a"),
                template(),
                request("job", ATOMIC, 1, Labels.NONE)
                        .with(new Condition(ProvisioningRequest.ACCEPTED, true, "Accepted", "", Situation.ago(ago)))
                        .with(new Condition(
                                ProvisioningRequest.PROVISIONED, true, "CapacityIsFound", "", Situation.ago(ago))));
    }

    private static Situation asking(String className, int pods) {
        return Situation.of(template(), request("job", className, pods, Labels.NONE));
    }

    private static ProvisioningRequest request(String name, String className, int pods, Labels parameters) {
        return new ProvisioningRequest(
                "shop",
                name,
                "autoscaling.x-k8s.io/v1",
                "1",
                Situation.ago("1h"),
                className,
                parameters,
                List.of(new ProvisioningRequest.PodSet("worker", pods)),
                List.of());
    }

    private static PodTemplate template() {
        return new PodTemplate(Pod.placeholder(
                "shop",
                "worker",
                Labels.NONE,
                PodShape.builder().requests(Situation.resources("cpu=3")).build(),
                null));
    }

    private static PodBuilder consumer() {
        return pod("worker").cpu("3").annotation("autoscaling.x-k8s.io/consume-provisioning-request", "job");
    }

    private static SchedulingGroup gangOf(int minCount) {
        return new SchedulingGroup("shop", "training", minCount, "");
    }

    private static PodBuilder members(int count) {
        return pod("worker").cpu("3").times(count).with(shape -> shape.schedulingGroup("training"));
    }
}
