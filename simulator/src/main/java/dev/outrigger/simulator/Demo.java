package dev.outrigger.simulator;

import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.Workload;
import java.io.PrintWriter;
import java.time.Duration;

/** Three quarters of an hour of a small shop's cluster, with the real scan at its default settings. */
public final class Demo {
    private Demo() {}

    public static void run(PrintWriter out) {
        Simulation simulation = new Simulation();
        Group general = simulation.group("general", 1, 10).withNodes(2);
        simulation.daemonSet("kube-system/logs").requests("100m", "128Mi");
        Workload web = simulation
                .replicaSet("shop/web")
                .requests("900m", "2Gi")
                .maxUnavailable(1)
                .replicas(6);
        simulation.pass(Duration.ofMinutes(1));

        out.println("The real scan, with default settings, on a simulated cluster and cloud. Times are virtual.");
        out.println();
        Narrator narrator = new Narrator(simulation, out);
        narrator.say(
                "cluster",
                "group general has " + general.target() + " nodes of 4 cores, and shop/web has " + web.readyPods()
                        + " pods");
        simulation.run(Duration.ofMinutes(1));

        narrator.say("people", "a sale begins: shop/web goes to 18 replicas");
        web.replicas(18);
        simulation.runUntil(() -> web.readyPods() == web.wanted(), Duration.ofMinutes(10));
        narrator.say("cluster", web.readyPods() + " pods of shop/web are ready");
        simulation.run(Duration.ofMinutes(5));

        narrator.say("people", "a search service of two small pods is deployed");
        simulation.replicaSet("shop/search").requests("200m", "1Gi").replicas(2);
        simulation.run(Duration.ofMinutes(1));

        SimulatedNode added = general.nodes().get(2);
        narrator.say("people", "someone starts a pod by hand on " + added.name() + ", and forgets it");
        simulation.cluster().place(simulation.barePods("shop/debug"), added);
        simulation.run(Duration.ofMinutes(5));

        narrator.say("people", "the sale ends: shop/web goes to 7 replicas");
        web.replicas(7);
        simulation.run(Duration.ofMinutes(30));
        narrator.say(
                "cluster",
                "group general has " + general.target() + " nodes, and " + web.readyPods() + " of " + web.wanted()
                        + " pods of shop/web are ready");
        out.flush();
    }
}
