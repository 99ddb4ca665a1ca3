package dev.outrigger.simulator.scenarios;

import static dev.outrigger.simulator.scenarios.PoolWorld.ON_DEMAND;
import static dev.outrigger.simulator.scenarios.PoolWorld.codes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Named.named;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import dev.outrigger.simulator.faults.Killed;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A node pool launches nothing twice, leaks nothing, and wastes little, whatever fails. */
class NodePoolFaultsTest {
    private final PoolWorld world = new PoolWorld();
    private final Simulation simulation = world.simulation;
    private final TestGroup pool = simulation.pool("default", ON_DEMAND);

    static List<Named<Interceptor>> interruptedLaunches() {
        return List.of(
                named("killed before the call", call -> {
                    throw new Killed();
                }),
                named("killed after the call", call -> {
                    call.send();
                    throw new Killed();
                }),
                named("the request is lost", Call::timedOut),
                named("the reply is lost", call -> {
                    call.send();
                    return call.timedOut();
                }));
    }

    @ParameterizedTest
    @MethodSource("interruptedLaunches")
    void anInterruptedLaunchIsMadeOnceEvenIfNoListingShowsIt(Interceptor fault) {
        pool.withDelays(Duration.ZERO, Duration.ofMinutes(6), Duration.ofSeconds(20));
        world.cloud.listingAfter(Duration.ofMinutes(4));
        world.pods("web", "1500m", 3).onePerNode();
        simulation.wrapPorts(Interceptor.once(Call.Kind.LAUNCH, fault)::around);

        Throwable thrown = catchThrowable(world::scan);
        world.run(15);

        assertThat(thrown)
                .satisfiesAnyOf(
                        any -> assertThat(any).isNull(), any -> assertThat(any).isInstanceOf(Killed.class));
        assertThat(world.launched()).as(world.trace()).hasSize(3);
        assertThat(world.pendingPods()).isZero();
        assertThat(simulation.store().state().commands()).isEmpty();
    }

    @Test
    void aPausedInstallationRepeatsNoCall() {
        world.pods("web", "1500m", 1);
        simulation.wrapPorts(Interceptor.once(Call.Kind.LAUNCH, Call::timedOut)::around);
        world.scan();

        simulation.set(GeneralOptions.PAUSED, "true");
        world.run(20);

        assertThat(world.launched()).isEmpty();
        assertThat(simulation.store().state().commands()).isEmpty();
    }

    @Test
    void withTheStateLostTheTagsShowWhatIsComingAndWhatNeverJoined() {
        pool.launching(BootOutcome.NEVER_REGISTERS);
        TestWorkload web = world.pods("web", "1500m", 1);
        world.scan();

        simulation.store().lose();
        world.run(10);
        assertThat(world.launched()).hasSize(1);

        web.replicas(0);
        world.run(10);
        assertThat(world.live()).isEmpty();
    }

    @Test
    void withTheStateLostNothingIsLaunchedUntilTheCloudListsEveryInstance() {
        world.cloud.listingAfter(Duration.ofMinutes(5));
        TestWorkload web = world.pods("web", "1500m", 1).onePerNode();
        world.scan();

        simulation.store().lose();
        web.replicas(2);

        assertThat(codes(world.scan().notices())).contains("StateLost");
        world.run(6);
        assertThat(world.launched()).hasSize(1);
        world.run(5);
        assertThat(world.launched()).hasSize(2);
        assertThat(world.pendingPods()).isZero();
    }

    @Test
    void aListingThatShowsNothingLaunchesNothingAndTerminatesNothing() {
        simulation.use(simulation.settings().with(ProviderOptions.NODE_POOLS, List.of()));
        simulation.pool("limited", Map.of("limits", Map.of("nodes", "2")));
        world.pods("web", "100m", 3).onePerNode();
        world.run(20);

        simulation.wrapPorts(Interceptor.on(Call.Kind.LIST_INSTANCES, call -> List.of())::around);
        world.run(30);

        assertThat(world.launched()).hasSize(2);
        assertThat(world.live()).hasSize(2);
        assertThat(world.scan().plan().nodes())
                .allMatch(node -> codes(node.reasons()).contains("NodeNotMatched"));
    }

    @Test
    void theInstancesOfAnotherClusterOfTheSameNameAreNeverTerminated() {
        pool.launching(BootOutcome.NEVER_REGISTERS);
        world.pods("web", "1500m", 1);
        world.scan();

        simulation
                .cluster()
                .remove(simulation.cluster().snapshot().all(Namespace.class).get(0));
        simulation.cluster().add(new Namespace("kube-system", "another-cluster", Labels.NONE, Labels.NONE));
        simulation.store().lose();
        world.run(60);

        assertThat(world.launched()).hasSize(1);
        assertThat(world.live()).hasSize(1);
        assertThat(world.scan().notices())
                .anyMatch(notice -> notice.message().contains("another cluster of the same name"));
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "NEVER_REGISTERS",
                "NEVER_READY",
                "JOINS_TAINTED",
                "JOINS_CORDONED",
                "JOINS_SMALLER",
                "JOINS_INCOMPLETE"
            })
    void uselessNodesAreBoughtAtMostThreeTimesInHalfAnHourAndThePodRunsOnceTheFaultIsGone(BootOutcome fault) {
        pool.launching(fault);
        world.pods("train", "3", 1).withGpus(1);

        for (int halfHour = 0; halfHour < 4; halfHour++) {
            int before = world.launched().size();
            world.run(30);
            assertThat(world.launched().size() - before).as(world.trace()).isLessThanOrEqualTo(3);
        }
        assertThat(codes(world.scan().notices())).contains("NodesNotUsed");

        pool.clearFaults();
        world.run(200);
        assertThat(world.pendingPods()).isZero();
        assertThat(world.live()).hasSize(1);
    }

    @Test
    void aBurstWhoseNodesNeverJoinIsNotBoughtAgainInAnotherZone() {
        pool.launching(BootOutcome.NEVER_REGISTERS);
        world.pods("web", "1500m", 12).onePerNode();

        world.run(120);

        assertThat(world.launched()).hasSizeBetween(13, 15);
    }

    @Test
    void instancesThatTheCloudTerminatesAtOnceAreNotLaunchedWithoutEnd() {
        simulation.timeline().listen(event -> {
            if (event instanceof CloudEvent.Launched launch) {
                simulation.timeline().after(Duration.ofSeconds(5), () -> pool.reclaim(launch.instance()));
            }
        });
        world.pods("web", "1500m", 1);

        world.run(30);

        assertThat(world.launched()).as(world.trace()).hasSizeBetween(2, 4);
    }

    @ParameterizedTest
    @EnumSource(names = {"NEVER_REGISTERS", "JOINS_INCOMPLETE"})
    void aBrokenGpuImageDoesNotHoldUpOtherPods(BootOutcome fault) {
        pool.launching(fault);
        world.cloud.faultyOnly(offering -> offering.instanceType().startsWith("g."));
        world.pods("train", "3", 1).withGpus(1);
        world.run(25);

        world.pods("web", "7", 4);
        world.run(3);

        assertThat(world.pendingPods()).as(world.trace()).isEqualTo(1);
    }

    @Test
    void aZoneWhoseInstancesNeverJoinIsPassedOver() {
        pool.launching(BootOutcome.NEVER_REGISTERS);
        world.cloud.faultyOnly(offering -> offering.zone().equals("zone-a"));
        world.pods("web", "1500m", 6).onePerNode();

        world.run(20);

        assertThat(world.pendingPods()).as(world.trace()).isZero();
        assertThat(world.launched()).hasSize(8);
    }

    @Test
    void aCatalogThatCannotBeReadStopsLaunchesButNotRemovals() {
        TestWorkload web = world.pods("web", "1500m", 1);
        world.run(3);

        simulation.wrapPorts(Interceptor.on(Call.Kind.READ_CATALOG, Call::throttled)::around);
        web.replicas(0);
        world.pods("large", "7", 1);
        world.run(15);

        assertThat(world.live()).isEmpty();
        assertThat(world.scan().notices())
                .anyMatch(notice -> notice.code() == ReasonCode.NO_OFFERING
                        && notice.message().contains("rate exceeded"));
    }
}
