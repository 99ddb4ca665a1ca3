package dev.outrigger.simulator.replay;

import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.replay.Catalog.NodeType;
import dev.outrigger.simulator.replay.CostBound.Amounts;
import dev.outrigger.simulator.replay.ReplayResult.Unplaceable;
import dev.outrigger.simulator.replay.Trace.Row;
import dev.outrigger.simulator.replay.Trace.Size;
import dev.outrigger.simulator.time.Timeline;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the trace's open rows request, apart from those that no group can hold. */
final class Demand {
    private record Requests(Gauge cpu, Gauge memory, Gauge gpus) {
        Requests(Timeline timeline) {
            this(new Gauge(timeline), new Gauge(timeline), new Gauge(timeline));
        }

        void add(Size size, int pods) {
            cpu.add((double) pods * size.millicores());
            memory.add((double) pods * size.memoryBytes());
            gpus.add((double) pods * size.gpus());
        }

        Amounts takeMean() {
            return new Amounts(cpu.takeMean(), memory.takeMean(), gpus.takeMean());
        }
    }

    private final Catalog catalog;
    private final Requests plainPods;
    private final Requests gpuPods;
    private final Requests onEachNode;
    private final Map<String, Integer> unplaceable = new TreeMap<>();
    private int daemonSets;

    Demand(Timeline timeline, Catalog catalog) {
        this.catalog = catalog;
        this.plainPods = new Requests(timeline);
        this.gpuPods = new Requests(timeline);
        this.onEachNode = new Requests(timeline);
    }

    /** Adds the pod of a service or a job. Returns what takes it off again. */
    Runnable add(Row row) {
        if (catalog.types().stream().noneMatch(type -> holds(type, row.size()))) {
            unplaceable.merge(row.workload(), 1, Integer::sum);
            return () -> {};
        }
        Requests requests = row.size().gpus() > 0 ? gpuPods : plainPods;
        requests.add(row.size(), 1);
        return () -> requests.add(row.size(), -1);
    }

    /** A DaemonSet that requests GPUs is on some nodes only, so it is left out. That can only lower the bound. */
    void changeDaemons(Size size, int change) {
        if (size.gpus() == 0) {
            onEachNode.add(size, change);
            daemonSets += change;
        }
    }

    /** The bound for the mean requests since the last call. Null if a price is missing. */
    @Nullable
    Double takeHourlyBound() {
        return CostBound.hourly(
                catalog.types(), catalog.terms(), onEachNode.takeMean(), plainPods.takeMean(), gpuPods.takeMean());
    }

    List<Unplaceable> unplaceable() {
        return unplaceable.entrySet().stream()
                .map(entry -> new Unplaceable(entry.getKey(), entry.getValue()))
                .toList();
    }

    private boolean holds(NodeType type, Size size) {
        Resources node = type.allocatable();
        return (size.gpus() > 0 ? type.takesGpuPods() : type.takesPlainPods())
                && size.millicores() + onEachNode.cpu().level() <= (double) node.cpu()
                && size.memoryBytes() + onEachNode.memory().level() <= (double) node.memory()
                && size.gpus() <= node.get(Catalog.GPU)
                && daemonSets < node.get(Resources.PODS);
    }
}
