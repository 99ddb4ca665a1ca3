package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.Taint;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code spec} of any kind. Where two kinds share a field's name, they also share its type. */
final class Spec {
    final PodSpec pod = new PodSpec(false);
    final WorkloadSpec workload = new WorkloadSpec();
    final StorageSpec storage = new StorageSpec();

    String providerId = "";
    List<Taint> taints = List.of();
    boolean cordoned;

    @Nullable
    Selector selector;

    String budgetRule = "";
    boolean alwaysAllowUnhealthy;
    Resources defaultRequests = Resources.NONE;
    String leaseHolder = "";

    @Nullable
    Instant leaseRenewed;

    int leaseSeconds;

    void read(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "providerID" -> providerId = in.text();
                case "taints" -> taints = in.intern(in.list(Spec::taint));
                case "unschedulable" -> cordoned = in.flag();
                case "selector" -> selector = in.isNull() ? null : Selectors.labels(in);
                case "minAvailable", "maxUnavailable" ->
                    budgetRule = in.isNull() ? budgetRule : field + ": " + in.text();
                case "unhealthyPodEvictionPolicy" ->
                    alwaysAllowUnhealthy = in.text().equals("AlwaysAllow");
                case "limits" -> in.forEach(() -> readLimit(in));
                case "holderIdentity" -> leaseHolder = in.text();
                case "renewTime" -> leaseRenewed = in.time();
                case "leaseDurationSeconds" -> leaseSeconds = in.integer(0);
                default -> {
                    pod.read(field, in);
                    workload.read(field, in);
                    storage.read(field, in);
                }
            }
        }
    }

    private static Taint taint(Cursor in) {
        String key = "";
        String value = "";
        String effect = "";
        Instant added = null;
        for (String field : in.fields()) {
            switch (field) {
                case "key" -> key = in.word();
                case "value" -> value = in.word();
                case "effect" -> effect = in.word();
                case "timeAdded" -> added = in.time();
                default -> {}
            }
        }
        return new Taint(key, value, effect, added);
    }

    private void readLimit(Cursor in) {
        List<String> precedence = List.of("defaultRequest", "default", "max", "min");
        Map<String, Resources> stated = new HashMap<>();
        boolean forContainers = false;
        for (String field : in.fields()) {
            if (field.equals("type")) {
                forContainers = in.text().equals("Container");
            } else if (precedence.contains(field)) {
                stated.put(field, in.resources());
            }
        }
        if (forContainers) {
            for (String field : precedence) {
                defaultRequests = defaultRequests.orElse(stated.getOrDefault(field, Resources.NONE));
            }
        }
    }
}
