package dev.outrigger.simulator.cloud;

import dev.outrigger.engine.group.Instance;
import dev.outrigger.simulator.cluster.SimulatedNode;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One instance of a group. */
public final class Machine {
    /** What becomes of a machine once it is launched. */
    public enum Fate {
        WORKS,
        /** It takes seven times as long to boot. */
        REGISTERS_LATE,
        NEVER_REGISTERS,
        NEVER_READY
    }

    final String id;
    final String nodeName;
    final String zone;
    final int generation;
    boolean ending;

    @Nullable
    SimulatedNode node;

    private final Group group;
    private final Fate fate;
    private final Instant launched;

    Machine(Group group, String id, String nodeName, String zone, Instant launched) {
        this.group = group;
        this.id = id;
        this.nodeName = nodeName;
        this.zone = zone;
        this.generation = group.generation;
        this.fate = group.fate;
        this.launched = launched;
    }

    public String id() {
        return id;
    }

    public Group group() {
        return group;
    }

    public Fate fate() {
        return fate;
    }

    public Instant launched() {
        return launched;
    }

    public boolean isEnding() {
        return ending;
    }

    /** Empty until it has registered. */
    public Optional<SimulatedNode> node() {
        return Optional.ofNullable(node);
    }

    String providerId() {
        return "simulated:///" + zone + "/" + id;
    }

    Instance view() {
        return Instance.of(id, providerId(), ending ? Instance.State.ENDING : Instance.State.LIVE);
    }

    @Override
    public String toString() {
        return id + " (" + nodeName + ")";
    }
}
