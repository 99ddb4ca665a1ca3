package dev.outrigger.cli.fix;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Generates PodDisruptionBudgets (PDBs) that select exactly one workload's pods. A PDB that selects a pod with no
 * controller never allows an eviction, and the API server refuses to evict a pod that two PDBs select.
 */
final class PdbGenerator {
    /** The disruption controller can compute {@code maxUnavailable} only for kinds that have a replica count. */
    private static final Set<String> SCALABLE = Set.of("ReplicaSet", "ReplicationController", "StatefulSet");

    private static final Set<String> PER_POD =
            Set.of("statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index");
    private static final Pattern PER_ROLLOUT = Pattern.compile("(.*[-/.])?(hash|version|revision|chart|generation)");
    private static final Pattern LABEL_TEXT = Pattern.compile("[-\\w./]*");
    private static final Pattern OBJECT_NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]{0,220}[a-z0-9])?");

    sealed interface Result {}

    record Generated(ProposedPdb pdb) implements Result {}

    record Impossible(String why) implements Result {}

    private final Cluster cluster;
    private final Set<String> takenNames;

    PdbGenerator(Cluster cluster) {
        this.cluster = cluster;
        this.takenNames = cluster.all(PodDisruptionBudget.class).stream()
                .map(PodDisruptionBudget::key)
                .collect(Collectors.toCollection(HashSet::new));
    }

    static boolean changesOnRollout(String label) {
        return PER_ROLLOUT.matcher(label).matches();
    }

    /** The PDBs of different workloads cannot overlap, as each selects only its own workload's pods. */
    Result generate(Workload workload) {
        List<Pod> inNamespace = cluster.pods().stream()
                .filter(pod -> pod.namespace().equals(workload.namespace()))
                .toList();
        List<Pod> pods = inNamespace.stream()
                .filter(pod -> Workload.of(pod).equals(workload))
                .toList();
        Optional<String> obstacle = obstacle(workload, pods);
        if (obstacle.isPresent()) {
            return new Impossible(obstacle.get());
        }
        Labels shared = pods.get(0)
                .labels()
                .filter((key, value) -> !PER_POD.contains(key)
                        && LABEL_TEXT.matcher(key + value).matches()
                        && pods.stream().allMatch(pod -> pod.labels().has(key, value)));
        String why = "its pods share no label to select them by";
        for (Labels selector : List.of(shared.filter((key, value) -> !changesOnRollout(key)), shared)) {
            if (!selector.isEmpty()) {
                Optional<Pod> otherPod = inNamespace.stream()
                        .filter(pod -> pod.labels().containsAll(selector)
                                && !Workload.of(pod).equals(workload))
                        .findFirst();
                if (otherPod.isEmpty()) {
                    return new Generated(
                            new ProposedPdb(freeName(workload), workload, selector, replicas(pods), ready(pods)));
                }
                why = "its labels also select " + otherPod.get().key()
                        + (otherPod.get().controller() == null ? ", which has no controller" : ", of another workload");
            }
        }
        return new Impossible(why + "; give its pod template a label of its own");
    }

    private Optional<String> obstacle(Workload workload, List<Pod> pods) {
        if (!OBJECT_NAME.matcher(workload.name()).matches()
                || !OBJECT_NAME.matcher(workload.namespace()).matches()) {
            return Optional.of("no PodDisruptionBudget can be named after it");
        }
        for (Pod pod : pods) {
            Owner owner = pod.controller();
            if (owner == null) {
                return Optional.of("it has no controller");
            }
            if (!owner.builtIn() || !SCALABLE.contains(owner.kind())) {
                return Optional.of(
                        "a " + owner.kind() + " has no replica count that a PodDisruptionBudget can rely on");
            }
            if (controllerOf(pod).isEmpty()) {
                return Optional.of("its " + owner.kind() + " " + owner.name() + " was not found");
            }
            for (PodDisruptionBudget pdb : cluster.all(PodDisruptionBudget.class)) {
                if (pdb.namespace().equals(pod.namespace()) && pdb.selector().matches(pod.labels())) {
                    return Optional.of(
                            "the PodDisruptionBudget " + pdb.key() + " selects some of its pods; widen that one");
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Controller> controllerOf(Pod pod) {
        Owner owner = pod.controller();
        return cluster.all(Controller.class).stream()
                .filter(controller -> owner != null
                        && controller.name().equals(owner.name())
                        && controller.kind().equals(owner.kind())
                        && controller.namespace().equals(pod.namespace()))
                .findFirst();
    }

    private int replicas(List<Pod> pods) {
        return pods.stream()
                .flatMap(pod -> controllerOf(pod).stream())
                .distinct()
                .mapToInt(Controller::replicas)
                .sum();
    }

    private static int ready(List<Pod> pods) {
        return (int) pods.stream()
                .filter(pod -> pod.status() == Pod.Status.READY && !pod.isTerminating())
                .count();
    }

    /** Applying a name that is in use would overwrite an existing PDB. */
    private String freeName(Workload workload) {
        String name = workload.name();
        for (int attempt = 2; !takenNames.add(workload.namespace() + "/" + name); attempt++) {
            name = workload.name() + "-" + attempt;
        }
        return name;
    }
}
