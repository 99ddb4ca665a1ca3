package dev.outrigger.simulator;

import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.cloud.Cloud;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Timeline;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;

/** Simulates 45 minutes of a small web shop's cluster, running the real scan with default settings. */
public final class Demo {
    private Demo() {}

    public static void run(PrintWriter out) {
        Timeline timeline = new Timeline();
        SimulatedCluster cluster = new SimulatedCluster(timeline);
        BasicSimulation simulation =
                new BasicSimulation(timeline, cluster, new Cloud(timeline, cluster), new MemoryStore());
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
        ScanPrinter printer = new ScanPrinter(simulation, out);
        printer.print(
                "cluster",
                "group general has " + general.target() + " nodes of 4 cores, and " + web.key() + " has "
                        + web.readyPods() + " pods");
        simulation.run(Duration.ofMinutes(1));

        printer.print("user", "a sale begins: shop/web goes to 18 replicas");
        web.replicas(18);
        simulation.runUntil(() -> web.readyPods() == web.wanted(), Duration.ofMinutes(10));
        printer.print("cluster", web.readyPods() + " pods of shop/web are ready");
        simulation.run(Duration.ofMinutes(5));

        printer.print("user", "a search service of two small pods is deployed");
        simulation.replicaSet("shop/search").requests("200m", "1Gi").replicas(2);
        simulation.run(Duration.ofMinutes(6));

        printer.print("user", "the sale ends: shop/web goes to 7 replicas");
        web.replicas(7);
        simulation.pass(Duration.ofSeconds(10));

        SimulatedNode emptiest =
                Collections.min(general.nodes(), Comparator.comparingLong(node -> node.requested(Resources.CPU)));
        printer.print("user", "someone starts a pod by hand on " + emptiest.name() + ", and forgets it");
        simulation.cluster().place(simulation.barePods("shop/debug"), emptiest);
        simulation.run(Duration.ofMinutes(30));
        printer.print(
                "cluster",
                "group general has " + general.target() + " nodes, and " + web.readyPods() + " of " + web.wanted()
                        + " pods of shop/web are ready");
        out.flush();
    }
}
