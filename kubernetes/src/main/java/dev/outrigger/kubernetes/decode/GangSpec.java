package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.SchedulingGroup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The spec of a ProvisioningRequest or a PodGroup. */
final class GangSpec {
    private List<ProvisioningRequest.PodSet> podSets = List.of();
    private String className = "";
    private final Map<String, String> parameters = new HashMap<>();
    private int minCount;
    private boolean constrained;

    void read(String field, Cursor in) {
        switch (field) {
            case "podSets" -> podSets = in.list(GangSpec::podSet);
            case "provisioningClassName" -> className = in.word();
            case "parameters" -> {
                for (String name : in.fields()) {
                    if (name.equals("noRetry") || name.equals("processorInstance")) {
                        parameters.put(name, in.text());
                    }
                }
            }
            case "schedulingPolicy" ->
                minCount = in.at("gang", gang -> gang.at("minCount", count -> count.integer(0), 0), 0);
            default -> constrained = in.hasContent();
        }
    }

    SchedulingGroup toSchedulingGroup(Metadata metadata, boolean hasResourceClaims) {
        return new SchedulingGroup(
                metadata.namespace,
                metadata.name,
                minCount,
                constrained ? "schedulingConstraints" : hasResourceClaims ? "resourceClaims" : "");
    }

    ProvisioningRequest toRequest(String apiVersion, Metadata metadata, Status status) {
        return new ProvisioningRequest(
                metadata.namespace,
                metadata.name,
                apiVersion,
                metadata.resourceVersion,
                metadata.created,
                className,
                Labels.of(parameters),
                podSets,
                status.requestConditions);
    }

    private static ProvisioningRequest.PodSet podSet(Cursor in) {
        String template = "";
        int count = 0;
        for (String field : in.fields()) {
            switch (field) {
                case "podTemplateRef" -> template = in.at("name", Cursor::text, "");
                case "count" -> count = in.integer(0);
                default -> {}
            }
        }
        return new ProvisioningRequest.PodSet(template, count);
    }
}
