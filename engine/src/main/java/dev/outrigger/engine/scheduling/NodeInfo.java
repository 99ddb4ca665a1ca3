package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.HostPort;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An existing or planned node in the {@link Placement}, with the pods that are bound to it or assumed on it. */
public final class NodeInfo {
    private final String name;
    private final NodeSpec spec;
    private final ResourceIndex resourceIndex;
    private final List<PodInfo> pods = new ArrayList<>();

    /** Equal for nodes that share a spec, so that filters which read only the spec run once for all of them. */
    final int kind;

    final @Nullable String pool;

    final List<HostPort> ports = new ArrayList<>(0);
    /** How many pods use each attached volume. */
    final Map<Attachment, Integer> attachments = new HashMap<>(0);

    final List<DeviceSlot> devices;

    private final Map<String, List<Long>> plannedClaims = new HashMap<>(0);

    boolean leaving;
    /** The node's position in {@link ReadyNodes}, or -1. */
    int readyIndex = -1;
    /** The transaction in which a pod was last added to the node. */
    int lastTransaction = -1;

    /** By resource index: the free amount, and the amount that would be free if expendable pods were preempted. */
    private long[] free = {};

    private long[] freeByPreempting = {};

    NodeInfo(
            String name,
            @Nullable String pool,
            NodeSpec spec,
            int kind,
            ResourceIndex resourceIndex,
            List<DeviceSlot> devices) {
        this.devices = devices;
        this.pool = pool;
        this.name = name;
        this.spec = spec;
        this.kind = kind;
        this.resourceIndex = resourceIndex;
    }

    public String name() {
        return name;
    }

    public boolean isIn(String poolName) {
        return poolName.equals(pool);
    }

    public NodeSpec spec() {
        return spec;
    }

    /** The pods that the plan puts here. */
    public List<PodInfo> assumedPods() {
        return pods.stream().filter(PodInfo::isAssumed).toList();
    }

    public List<PodInfo> pods() {
        return List.copyOf(pods);
    }

    /** Its own devices, whether published or expected, and whether taken or not. */
    public List<Device> localDevices() {
        return devices.stream()
                .filter(slot -> slot.local)
                .map(slot -> slot.device)
                .toList();
    }

    /** False if the node reaches a device that others share, since what happens on them may free it. */
    boolean ownsFewerFreeDevices(int count) {
        int found = 0;
        for (int index = 0; index < devices.size() && found < count; index++) {
            if (!devices.get(index).local) {
                return false;
            }
            found += devices.get(index).taken ? 0 : 1;
        }
        return found < count;
    }

    public long free(String resource) {
        return free(resourceIndex.of(resource), false);
    }

    /** The node's value of a topology label. For a new node whose zone is unknown, the most likely value. */
    @Nullable
    String domain(String topologyKey) {
        return spec.nodeName() == null && topologyKey.equals(WellKnownLabels.HOSTNAME)
                ? name
                : spec.labels().get(topologyKey);
    }

    /** Whether {@code test} holds for each value that a topology label may turn out to have. */
    boolean inEveryDomain(String topologyKey, Predicate<@Nullable String> test) {
        return (spec.possibleLabels().size() == 1 || topologyKey.equals(WellKnownLabels.HOSTNAME))
                ? test.test(domain(topologyKey))
                : spec.holdsForAllLabels(labels -> test.test(labels.get(topologyKey)));
    }

    /** The sizes of the claims that are planned on the node's local store of this class. The caller may change it. */
    List<Long> plannedClaims(String storageClass) {
        return plannedClaims.computeIfAbsent(storageClass, unused -> new ArrayList<>());
    }

    long free(int slot, boolean byPreempting) {
        growTo(slot);
        return byPreempting ? freeByPreempting[slot] : free[slot];
    }

    void take(int slot, long amount, boolean expendable) {
        growTo(slot);
        free[slot] -= amount;
        freeByPreempting[slot] -= expendable ? 0 : amount;
    }

    void add(PodInfo pod) {
        pods.add(pod);
    }

    void remove(PodInfo pod) {
        pods.remove(pods.lastIndexOf(pod));
    }

    private void growTo(int slot) {
        int known = free.length;
        if (slot < known) {
            return;
        }
        free = Arrays.copyOf(free, resourceIndex.size());
        freeByPreempting = Arrays.copyOf(freeByPreempting, resourceIndex.size());
        for (int added = known; added < free.length; added++) {
            long advertised = spec.allocatable().get(resourceIndex.name(added));
            // Where devices serve an extended resource, the DeviceFilter counts them.
            free[added] = advertised == 0 && !devices.isEmpty() && resourceIndex.isServedByDevices(added)
                    ? Integer.MAX_VALUE
                    : advertised;
            freeByPreempting[added] = free[added];
        }
    }
}
