package dev.outrigger.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.kubernetes.access.Json;
import dev.outrigger.kubernetes.access.Reply;
import dev.outrigger.kubernetes.decode.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One verb on one resource. An empty namespace or name means all of them. */
public record Permission(String verb, String group, String resource, String namespace, String name) {
    static final String SURGE_MANIFEST = "infra/rbac-surge.yaml";
    static final String STEER_MANIFEST = "infra/rbac-steer.yaml";
    static final Permission TO_STEER = core("patch", "pods");

    private static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

    static List<Permission> toRead() {
        List<Permission> permissions = new ArrayList<>(List.of(core("get", "nodes")));
        for (Kind kind : Kind.values()) {
            for (String name : kind.onlyNames().isEmpty() ? List.of("") : kind.onlyNames()) {
                permissions.add(new Permission("list", kind.group(), kind.resource(), "", name));
            }
            if (kind.isWatched()) {
                permissions.add(new Permission("watch", kind.group(), kind.resource(), "", ""));
            }
        }
        return permissions;
    }

    static List<Permission> toAct(Settings settings) {
        List<Permission> permissions = new ArrayList<>(List.of(
                core("patch", "nodes"),
                core("delete", "nodes"),
                core("create", "pods/eviction"),
                core("create", "events"),
                core("patch", "events"),
                new Permission("patch", Kind.PROVISIONING_REQUEST.group(), "provisioningrequests/status", "", "")));
        if (settings.get(GeneralOptions.WRITE_STATUS_CONFIGMAP)) {
            for (String verb : List.of("create", "patch")) {
                permissions.add(new Permission(
                        verb,
                        "",
                        "configmaps",
                        settings.get(GeneralOptions.NAMESPACE),
                        settings.get(GeneralOptions.STATUS_CONFIG_MAP_NAME)));
            }
        }
        return permissions;
    }

    static Stream<Permission> toSurge(Deployment deployment) {
        return Stream.of("get", "patch")
                .map(verb -> new Permission(verb, "apps", "deployments", deployment.namespace(), deployment.name()));
    }

    private static Permission core(String verb, String resource) {
        return new Permission(verb, "", resource, "", "");
    }

    /** Sends a SelfSubjectAccessReview. Throws {@link ServiceException} if the request fails. */
    public boolean isGranted(ApiConnection connection, Deadline deadline) {
        Reply reply = connection.send("POST", REVIEWS, review(), deadline);
        if (!reply.succeeded()) {
            throw new ServiceException("the permissions cannot be checked: " + reply.message());
        }
        return reply.body().at("/status/allowed").asBoolean();
    }

    private JsonNode review() {
        String[] parts = (resource + "/").split("/", -1);
        ObjectNode review =
                Json.object().put("apiVersion", "authorization.k8s.io/v1").put("kind", "SelfSubjectAccessReview");
        review.putObject("spec")
                .putObject("resourceAttributes")
                .put("verb", verb)
                .put("group", group)
                .put("resource", parts[0])
                .put("subresource", parts[1])
                .put("namespace", namespace)
                .put("name", name);
        return review;
    }

    @Override
    public String toString() {
        String qualified = group.isEmpty() ? resource : resource.replaceFirst("^[^/]*", "$0." + group);
        return verb + " " + qualified + (name.isEmpty() ? "" : "/" + name)
                + (namespace.isEmpty() ? "" : " in " + namespace);
    }
}
