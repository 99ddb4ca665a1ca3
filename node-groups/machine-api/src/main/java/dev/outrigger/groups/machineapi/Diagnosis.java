package dev.outrigger.groups.machineapi;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.group.GroupListing;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.port.Check;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.port.NodeGroups;
import dev.outrigger.kubernetes.access.Reply;
import java.util.ArrayList;
import java.util.List;

/** Asks the API server about each right that a scan needs, then reads the groups as a scan would. */
record Diagnosis(NodeGroups groups, Management management, Selection selection, Deadline deadline) {
    private static final String RIGHTS = "Machine API rights";
    private static final String DISCOVERY = "node group discovery";
    private static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

    private record Right(String verb, Management.Resource resource, String subresource) {
        @Override
        public String toString() {
            return verb + " " + resource.plural() + "." + resource.group()
                    + (subresource.isEmpty() ? "" : "/" + subresource);
        }
    }

    List<Check> run(boolean acting) {
        List<Check> checks = new ArrayList<>();
        try {
            management.forgetDiscovery();
            checks.addAll(review(rights(acting)));
            checks.addAll(findings(groups.list(List.of(), deadline)));
        } catch (BadInputException | ServiceException failure) {
            checks.add(
                    Check.failed(
                            DISCOVERY,
                            String.valueOf(failure.getMessage()),
                            "Check provider, nodeGroupAutoDiscovery, and the credential for the cluster that holds the Machines."));
        }
        return checks;
    }

    private List<Right> rights(boolean acting) {
        Management.Resource machines = management.require(Machine.KIND, deadline);
        List<Management.Resource> scalables = management.flavor().scalableKinds.stream()
                .flatMap(kind -> management.find(kind, deadline).stream())
                .toList();
        List<Right> rights = new ArrayList<>(List.of(new Right("list", machines, "")));
        scalables.forEach(resource -> rights.add(new Right("list", resource, "")));
        if (acting) {
            rights.add(new Right("get", machines, ""));
            rights.add(new Right("patch", machines, ""));
            scalables.forEach(resource -> rights.add(new Right("patch", resource, "scale")));
        }
        return rights;
    }

    private List<Check> review(List<Right> rights) {
        List<Check> missing = new ArrayList<>();
        for (String namespace : selection.namespaces()) {
            String where = namespace.isEmpty() ? "all namespaces" : namespace;
            String remedy = "Apply " + management.flavor().rbacFile
                    + (namespace.isEmpty()
                            ? ", and name its namespace in nodeGroupAutoDiscovery."
                            : " in that namespace.");
            rights.stream()
                    .filter(right -> !isGranted(right, namespace))
                    .forEach(right -> missing.add(
                            Check.failed("Machine API right: " + right + " in " + where, "not granted", remedy)));
        }
        return missing.isEmpty() ? List.of(Check.passed(RIGHTS, "all " + rights.size() + " are granted")) : missing;
    }

    private boolean isGranted(Right right, String namespace) {
        ObjectNode review = JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", "authorization.k8s.io/v1")
                .put("kind", "SelfSubjectAccessReview");
        review.withObject("/spec/resourceAttributes")
                .put("verb", right.verb())
                .put("group", right.resource().group())
                .put("resource", right.resource().plural())
                .put("subresource", right.subresource())
                .put("namespace", namespace);
        Reply reply = management.connection().send("POST", REVIEWS, review, deadline);
        if (!reply.succeeded()) {
            throw new ServiceException("the rights cannot be checked: " + reply.message());
        }
        return reply.body().at("/status/allowed").asBoolean();
    }

    private static List<Check> findings(GroupListing listing) {
        List<Check> checks = new ArrayList<>();
        listing.notices()
                .forEach(notice -> checks.add(Check.failed(DISCOVERY, notice, "Mend what the message names.")));
        listing.unreadable()
                .forEach((name, why) -> checks.add(
                        Check.failed("node group " + name, why, "Mend the object. Until then it is left alone.")));
        for (NodeGroup group : listing.groups()) {
            String name = "node group " + group.name();
            // A hold with no fix ends by itself.
            checks.add(group.holds().stream()
                    .filter(hold -> !hold.fix().isEmpty())
                    .map(hold -> Check.failed(name, hold.message(), hold.fix()))
                    .findFirst()
                    .orElse(Check.passed(
                            name, "size " + group.target() + ", bounds " + group.min() + " to " + group.max())));
        }
        return checks;
    }
}
