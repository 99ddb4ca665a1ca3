package dev.outrigger.engine.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The compact model of a cluster. Objects are sorted, so the order in which they were read cannot change a decision. */
public final class Cluster {
    private final Map<Class<?>, List<? extends ClusterObject>> byKind = new HashMap<>();
    private final List<String> gaps;
    private final String version;

    /**
     * Builds the model.
     *
     * @param gaps what could not be read, each as a sentence that names the cause; any gap blocks all removals
     * @param version an opaque value, passed to the next read so that it never returns older data than this one
     */
    public Cluster(Collection<? extends ClusterObject> objects, List<String> gaps, String version) {
        Map<Class<?>, List<ClusterObject>> sorted = new HashMap<>();
        for (ClusterObject object : objects) {
            sorted.computeIfAbsent(object.getClass(), kind -> new ArrayList<>()).add(object);
        }
        sorted.forEach((kind, list) -> {
            list.sort(Cluster::compare);
            byKind.put(kind, List.copyOf(list));
        });
        this.gaps = List.copyOf(gaps);
        this.version = version;
    }

    public static Cluster of(Collection<? extends ClusterObject> objects) {
        return new Cluster(objects, List.of(), "");
    }

    @SuppressWarnings("unchecked") // Each list is keyed by the class of its elements.
    public <T extends ClusterObject> List<T> all(Class<T> kind) {
        return (List<T>) byKind.getOrDefault(kind, List.of());
    }

    public List<Node> nodes() {
        return all(Node.class);
    }

    public List<Pod> pods() {
        return all(Pod.class);
    }

    /** Every object, kind by kind. */
    public List<ClusterObject> objects() {
        return byKind.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getKey().getName()))
                .<ClusterObject>flatMap(entry -> entry.getValue().stream())
                .toList();
    }

    public List<String> gaps() {
        return gaps;
    }

    public String version() {
        return version;
    }

    private static int compare(ClusterObject first, ClusterObject second) {
        if (first instanceof Pod one && second instanceof Pod other) {
            return one.namespace().equals(other.namespace())
                    ? one.name().compareTo(other.name())
                    : one.namespace().compareTo(other.namespace());
        }
        return sortKey(first).compareTo(sortKey(second));
    }

    /** Kinds that can be numerous sort by name. Printing the whole record is good enough for the rest. */
    private static String sortKey(ClusterObject object) {
        if (object instanceof Node node) {
            return node.name();
        }
        if (object instanceof Controller controller) {
            return controller.key();
        }
        if (object instanceof PodDisruptionBudget pdb) {
            return pdb.key();
        }
        if (object instanceof Volume volume) {
            return volume.name();
        }
        if (object instanceof VolumeClaim claim) {
            return claim.namespace() + "/" + claim.name();
        }
        if (object instanceof CsiNode node) {
            return node.name();
        }
        if (object instanceof VolumeAttachment attachment) {
            return attachment.name();
        }
        if (object instanceof ResourceSlice slice) {
            return slice.name();
        }
        if (object instanceof ResourceClaim claim) {
            return claim.namespace() + "/" + claim.name();
        }
        if (object instanceof Namespace namespace) {
            return namespace.name();
        }
        return object.toString();
    }

    /** The UID of the kube-system namespace, which tells this cluster from another of the same name. Empty if it was not read. */
    public String uid() {
        return all(Namespace.class).stream()
                .filter(namespace -> namespace.name().equals("kube-system"))
                .map(Namespace::uid)
                .findFirst()
                .orElse("");
    }
}
