package dev.outrigger.engine.plan;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.disruption.Candidates;
import dev.outrigger.engine.method.ClearFailedLaunches;
import dev.outrigger.engine.method.Consolidation;
import dev.outrigger.engine.method.DrainInterrupted;
import dev.outrigger.engine.method.KeepWorkingPods;
import dev.outrigger.engine.method.Method;
import dev.outrigger.engine.method.Proposals;
import dev.outrigger.engine.method.Provision;
import dev.outrigger.engine.method.RecheckOpenDrains;
import dev.outrigger.engine.method.RemoveUnneeded;
import dev.outrigger.engine.method.ResumeReplacements;
import dev.outrigger.engine.method.ResumeWaves;
import dev.outrigger.engine.method.ShrinkToSchedule;
import dev.outrigger.engine.method.StartWave;
import dev.outrigger.engine.method.Steer;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.List;

/** The decision: a pure function, with no I/O, no clock and no unseeded randomness. */
public final class Engine {
    private Engine() {}

    public static Plan decide(Cluster objects, GroupListing groups, State state, Settings settings, Instant now) {
        ClusterState cluster = new ClusterState(objects, groups, state, settings, now);
        Candidates candidates = new Candidates(cluster);
        return decide(new ClusterSnapshot(cluster, candidates.likeliestToStayFirst()), candidates);
    }

    /** Leaves the snapshot as the cluster will be once the plan is carried out. */
    static Plan decide(ClusterSnapshot snapshot, Candidates candidates) {
        Provisioner provisioner = new Provisioner(snapshot);
        // In order of priority: each method gets the nodes, capacity and disruptions that the earlier ones left.
        // Provision also finds the nodes of failed scale-ups, so methods that remove nodes on a timer follow it.
        List<Method> methods = List.of(
                new ClearFailedLaunches(snapshot),
                new RecheckOpenDrains(snapshot),
                new Provision(provisioner),
                new DrainInterrupted(snapshot.cluster()),
                new ShrinkToSchedule(snapshot),
                new ResumeWaves(snapshot),
                new ResumeReplacements(snapshot),
                new StartWave(CommandReason.INTERRUPTION_EXPECTED, snapshot, provisioner),
                new StartWave(CommandReason.FAULTY, snapshot, provisioner),
                new StartWave(CommandReason.DRIFTED, snapshot, provisioner),
                new StartWave(CommandReason.EXPIRED, snapshot, provisioner),
                new KeepWorkingPods(),
                new RemoveUnneeded(snapshot, candidates),
                new Steer(snapshot, candidates.turnover()),
                new Consolidation(snapshot, candidates, provisioner));

        Proposals proposals = new Proposals(snapshot, candidates);
        methods.forEach(method -> method.propose(proposals));
        return Plan.of(snapshot, proposals, provisioner);
    }
}
