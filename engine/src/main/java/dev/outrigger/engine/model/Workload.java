package dev.outrigger.engine.model;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a user edits to change a pod: its Deployment or other controller, or else the pod itself. */
public record Workload(String kind, String namespace, String name) {
    private static final Pattern CRON_RUN = Pattern.compile("-[0-9]{8}$");

    public static Workload of(Pod pod) {
        Owner owner = pod.controller();
        if (owner == null) {
            return new Workload("Pod", pod.namespace(), pod.name());
        }
        // Deployments are not read, but each names its ReplicaSets after itself and this label.
        String hash = pod.labels().get("pod-template-hash");
        if (owner.kind().equals("ReplicaSet") && hash != null && owner.name().endsWith("-" + hash)) {
            String deployment = owner.name().substring(0, owner.name().length() - hash.length() - 1);
            return new Workload("Deployment", pod.namespace(), deployment);
        }
        return new Workload(owner.kind(), pod.namespace(), owner.name());
    }

    /** {@code namespace/name}. All runs of a CronJob, whose Jobs are named after it and the minute, have the CronJob's name. */
    public String key() {
        return namespace + "/" + (kind.equals("Job") ? CRON_RUN.matcher(name).replaceFirst("") : name);
    }

    /** How many of the pods each {@link #key} has, the most first. */
    public static List<Map.Entry<String, Long>> count(List<Pod> pods) {
        return pods.stream()
                .collect(Collectors.groupingBy(pod -> of(pod).key(), TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .toList();
    }

    @Override
    public String toString() {
        return kind + " " + namespace + "/" + name;
    }
}
