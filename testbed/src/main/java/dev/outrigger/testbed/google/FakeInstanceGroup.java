package dev.outrigger.testbed.google;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The one zonal managed instance group of a node pool in {@link FakeGoogleCloud}. Machines change only in {@link #settle}. */
public final class FakeInstanceGroup {
    private static final int PAGE = 2;
    private static final String ZONE_URL = FakeGoogleCloud.PROJECT_URL + "/zones/" + FakeGoogleCloud.ZONE;

    private final String pool;
    private final SortedMap<String, String> actionsByMachine = new TreeMap<>();
    private final Map<String, Object> poolFields = new TreeMap<>(Map.of("status", "RUNNING"));
    private int launched;
    private boolean outOfStock;
    private int templateNumber = 1;
    private Map<String, Object> template = Map.of();

    FakeInstanceGroup(String pool, int size) {
        this.pool = pool;
        resize(size);
        settle();
    }

    public String name() {
        return "gke-shop-" + pool + "-grp";
    }

    public String url() {
        return ZONE_URL + "/instanceGroupManagers/" + name();
    }

    public synchronized int targetSize() {
        return (int) actionsByMachine.values().stream()
                .filter(action -> !action.equals("DELETING"))
                .count();
    }

    /** Those of the running machines. */
    public synchronized List<String> providerIds() {
        return actionsByMachine.entrySet().stream()
                .filter(machine -> machine.getValue().equals("NONE"))
                .map(machine ->
                        "gce://" + FakeGoogleCloud.PROJECT + "/" + FakeGoogleCloud.ZONE + "/" + machine.getKey())
                .toList();
    }

    /** New machines stay in CREATING from now on, with the error of an exhausted zone. */
    public synchronized void runOutOfStock() {
        outOfStock = true;
    }

    /** Sets a field of the node pool as the Kubernetes Engine API shows it. */
    public synchronized void setPoolField(String field, Object value) {
        poolFields.put(field, value);
    }

    /** Gives the group a new instance template, with a 100 GB boot disk. */
    public synchronized void setTemplate(String machineType, String kubeEnv) {
        templateNumber++;
        template = Map.of(
                "machineType", machineType,
                "disks", List.of(Map.of("boot", true, "initializeParams", Map.of("diskSizeGb", "100"))),
                "metadata", Map.of("items", List.of(Map.of("key", "kube-env", "value", kubeEnv))));
    }

    public synchronized void settle() {
        actionsByMachine.values().removeIf("DELETING"::equals);
        if (!outOfStock) {
            actionsByMachine.replaceAll((machine, action) -> "NONE");
        }
    }

    /** Shrinking takes the oldest machines, as Compute Engine is free to. */
    synchronized void resize(int size) {
        while (targetSize() < size) {
            actionsByMachine.put("gke-shop-%s-%04d".formatted(pool, ++launched), "CREATING");
        }
        actionsByMachine.replaceAll((machine, action) -> targetSize() > size ? "DELETING" : action);
    }

    /** False if the request names a machine that is not a member, and does not ask to skip such. */
    synchronized boolean delete(JsonNode request) {
        for (JsonNode url : request.path("instances")) {
            if (actionsByMachine.replace(url.asText().replace(ZONE_URL + "/instances/", ""), "DELETING") == null
                    && !request.path("skipInstancesOnValidationError").asBoolean()) {
                return false;
            }
        }
        return true;
    }

    synchronized String templateName() {
        return pool + "-" + templateNumber;
    }

    synchronized Map<String, Object> asTemplate() {
        return Map.of("properties", template);
    }

    synchronized Map<String, Object> asPool() {
        Map<String, Object> fields = new TreeMap<>(poolFields);
        fields.putAll(Map.of("name", pool, "instanceGroupUrls", List.of(url())));
        return fields;
    }

    synchronized Map<String, Object> asManager() {
        return Map.of(
                "name",
                name(),
                "targetSize",
                targetSize(),
                "instanceTemplate",
                FakeGoogleCloud.PROJECT_URL + "/regions/" + FakeGoogleCloud.REGION + "/instanceTemplates/"
                        + templateName());
    }

    synchronized Map<String, Object> page(int from) {
        Map<String, Object> page = new TreeMap<>();
        if (!actionsByMachine.isEmpty()) {
            page.put(
                    "managedInstances",
                    actionsByMachine.entrySet().stream()
                            .skip(from)
                            .limit(PAGE)
                            .map(this::member)
                            .toList());
        }
        if (from + PAGE < actionsByMachine.size()) {
            page.put("nextPageToken", Integer.toString(from + PAGE));
        }
        return page;
    }

    private Map<String, Object> member(Map.Entry<String, String> machine) {
        Map<String, Object> member = new TreeMap<>(
                Map.of("instance", ZONE_URL + "/instances/" + machine.getKey(), "currentAction", machine.getValue()));
        if (machine.getValue().equals("NONE")) {
            member.put("instanceStatus", "RUNNING");
        } else if (machine.getValue().equals("CREATING") && outOfStock) {
            Map<String, String> error = Map.of(
                    "code", "ZONE_RESOURCE_POOL_EXHAUSTED", "message", "The zone does not have enough resources.");
            member.put("lastAttempt", Map.of("errors", Map.of("errors", List.of(error))));
        }
        return member;
    }
}
