package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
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

    // Few objects have these, and a Spec is made for each pod.
    private @Nullable DeviceSpec devices;
    private @Nullable GangSpec gang;

    DeviceSpec devices() {
        if (devices == null) {
            devices = new DeviceSpec();
        }
        return devices;
    }

    GangSpec gang() {
        if (gang == null) {
            gang = new GangSpec();
        }
        return gang;
    }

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
                case "driver", "pool", "devices", "selectors", "extendedResourceName", "spec" ->
                    devices().read(field, in);
                case "podSets", "provisioningClassName", "parameters", "schedulingPolicy", "schedulingConstraints" ->
                    gang().read(field, in);
                case "nodeSelector" -> readNodeSelector(in);
                default -> {
                    pod.read(field, in);
                    workload.read(field, in);
                    storage.read(field, in);
                }
            }
        }
    }

    /** A pod's is a map of labels, and a ResourceSlice's a list of terms. */
    private void readNodeSelector(Cursor in) {
        Map<String, String> labels = new HashMap<>();
        for (String key : in.fields()) {
            if (key.equals("nodeSelectorTerms") && in.isList()) {
                devices().nodes = new NodeSelector(in.list(Selectors::term));
            } else {
                labels.put(in.intern(key), in.word());
            }
        }
        pod.selectNodes(in.intern(Labels.of(labels)));
    }

    static Taint taint(Cursor in) {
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
