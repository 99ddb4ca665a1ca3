package dev.outrigger.cli.fix;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A fix that may lose work or data, so the user must decide on it. The command is empty if there is none. */
record ManualFix(String advice, String command) {
    private static final Set<String> WITH_TEMPLATE = Set.of("Deployment", "StatefulSet");
    private static final Pattern SHELL_WORD = Pattern.compile("[-\\w./=,]+");
    private static final Pattern VOLUME_NAMES = Pattern.compile("[-\\w,]+");

    static ManualFix usual(Reason reason) {
        return new ManualFix(reason.fix().isEmpty() ? "This resolves itself." : reason.fix(), "");
    }

    static ManualFix about(Pod pod, Reason reason, Cluster cluster) {
        return switch (reason.code()) {
            case NOT_REPLICATED -> pod.controller() == null ? allowPermanentEviction(pod) : usual(reason);
            case LOCAL_STORAGE_REQUESTED -> allowLosingVolumes(pod, reason);
            case NOT_ENOUGH_PDB -> fixPdb(pod, reason, cluster);
            default -> usual(reason);
        };
    }

    static ManualFix allowPermanentEviction(Pod pod) {
        return new ManualFix(
                "It has no controller, so an evicted pod is not recreated, and a PodDisruptionBudget would not help."
                        + " Run it from a Deployment or, if it may be lost:",
                kubectl(pod, "annotate", "--overwrite", "pod/" + pod.name(), Annotations.SAFE_TO_EVICT + "=true"));
    }

    private static ManualFix allowLosingVolumes(Pod pod, Reason reason) {
        Workload workload = Workload.of(pod);
        String volumes = String.join(",", pod.shape().localVolumes());
        if (!WITH_TEMPLATE.contains(workload.kind())
                || !VOLUME_NAMES.matcher(volumes).matches()) {
            return usual(reason);
        }
        String patch = "{\"spec\":{\"template\":{\"metadata\":{\"annotations\":{\""
                + Annotations.SAFE_TO_EVICT_LOCAL_VOLUMES + "\":\"" + volumes + "\"}}}}}";
        return new ManualFix(
                "An eviction loses what is in " + volumes
                        + ". If that is only scratch data, annotate it as such (the pods restart):",
                kubectl(pod, "patch", workload.kind().toLowerCase(Locale.ROOT) + "/" + workload.name(), "-p", patch));
    }

    private static ManualFix fixPdb(Pod pod, Reason reason, Cluster cluster) {
        List<PodDisruptionBudget> stuck = cluster.all(PodDisruptionBudget.class).stream()
                .filter(pdb -> pdb.namespace().equals(pod.namespace())
                        && pdb.selector().matches(pod.labels())
                        && pdb.expectedPods() == 0)
                .toList();
        if (pod.controller() != null || stuck.isEmpty()) {
            return usual(reason);
        }
        return new ManualFix(
                "The PodDisruptionBudget selects a pod with no controller, so it never allows an eviction."
                        + " Narrow its selector or:",
                kubectl(pod, "delete", "poddisruptionbudget/" + stuck.get(0).name()));
    }

    private static String kubectl(Pod pod, String... arguments) {
        return Stream.concat(Stream.of("kubectl", "--namespace=" + pod.namespace()), Arrays.stream(arguments))
                .map(word -> SHELL_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
