package dev.outrigger.testbed.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The resources behind {@link FakeOci}, and the API operations on them. */
public final class FakeTenancy {
    private static final String SHAPES = """
            - {shape: VM.Standard.E4.Flex, ocpus: 1, memoryInGBs: 16}
            - {shape: VM.Standard.A1.Flex, ocpus: 1, memoryInGBs: 6}
            - {shape: VM.Standard2.4, ocpus: 4, memoryInGBs: 60}
            - {shape: VM.GPU.A10.2, ocpus: 30, memoryInGBs: 480, gpus: 2}
            - {shape: BM.GPU.MI300X.8, ocpus: 112, memoryInGBs: 2048, gpus: 8}
            """;

    /** @param permission the verb and resource type of the policy statement that allows it */
    record Operation(String name, String pattern, String permission, Function<OciRequest, OciReply> handler) {
        boolean matches(OciRequest request) {
            return (request.method() + " " + request.uri().getPath()).matches(pattern.replace("*", "[^/]+"));
        }
    }

    private final List<FakeNodePool> pools = new CopyOnWriteArrayList<>();
    private final Map<String, FakeTable> tables = new ConcurrentHashMap<>();
    private final Map<String, String> objects = new ConcurrentHashMap<>();
    private final Map<String, String> secrets = new ConcurrentHashMap<>();
    private final List<JsonNode> metrics = new CopyOnWriteArrayList<>();
    private volatile String kubeconfig = "";
    private volatile OciReply autoscalerAddOn = OciReply.NOT_FOUND;

    FakeTenancy() {}

    /** An empty pool of 2 OCPUs and 16 GB in one availability domain. The name is in lower-case letters. */
    public FakeNodePool addPool(String name) {
        FakeNodePool pool = new FakeNodePool(name);
        pools.add(pool);
        return pool;
    }

    public FakeTable table(String name) {
        return tables.computeIfAbsent("ocid1.nosqltable.oc1.iad.aaaa" + name, FakeTable::new);
    }

    /** Stores an object under {@code namespace/bucket/name}. */
    public void putObject(String path, String text) {
        objects.put(path, text);
    }

    /** Sets the API server that the cluster's kubeconfig names. */
    public void putSecret(String id, String text) {
        secrets.put(id, text);
    }

    private OciReply getSecret(OciRequest request) {
        String text = secrets.get(request.uri().getPath().replaceFirst(".*/", ""));
        return text == null
                ? OciReply.NOT_FOUND
                : OciReply.json(
                        200,
                        Map.of(
                                "secretBundleContent",
                                Map.of(
                                        "contentType",
                                        "BASE64",
                                        "content",
                                        Base64.getEncoder().encodeToString(text.getBytes(UTF_8)))));
    }

    public void clusterAt(String server, String authorityPem) {
        kubeconfig = """
                apiVersion: v1
                kind: ""
                clusters:
                - name: cluster-aaaa
                  cluster: {server: "%s", certificate-authority-data: %s}
                users:
                - name: user-aaaa
                  user:
                    exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: oci, args: [ce, cluster, generate-token]}
                contexts:
                - name: context-aaaa
                  context: {cluster: cluster-aaaa, user: user-aaaa}
                current-context: context-aaaa
                """.formatted(server, Base64.getEncoder().encodeToString(authorityPem.getBytes(UTF_8)));
    }

    /** Installs the Cluster Autoscaler add-on, with one key in its configuration. */
    public void installAutoscalerAddOn(String key, String value) {
        autoscalerAddOn = OciReply.json(
                200,
                Map.of(
                        "name", "ClusterAutoscaler",
                        "lifecycleState", "ACTIVE",
                        "configurations", List.of(Map.of("key", key, "value", value))));
    }

    /** Every metric that was posted, oldest first. */
    public List<JsonNode> metrics() {
        return List.copyOf(metrics);
    }

    List<Operation> operations() {
        String pool = "/20180222/nodePools/*";
        String table = "/20190828/tables/*";
        String cluster = "/20180222/clusters/" + FakeOci.CLUSTER;
        return List.of(
                new Operation(
                        "GetCluster",
                        "GET " + cluster,
                        "read clusters",
                        request -> OciReply.json(
                                200, Map.of("id", FakeOci.CLUSTER, "compartmentId", FakeOci.COMPARTMENT))),
                new Operation(
                        "GetAddon",
                        "GET " + cluster + "/addons/ClusterAutoscaler",
                        "read clusters",
                        request -> autoscalerAddOn),
                new Operation("ListNodePools", "GET /20180222/nodePools", "read cluster-node-pools", this::listPools),
                new Operation(
                        "GetNodePool",
                        "GET " + pool,
                        "read cluster-node-pools",
                        onPool((found, request) -> found.get())),
                new Operation(
                        "UpdateNodePool", "PUT " + pool, "manage cluster-node-pools", onPool(FakeNodePool::update)),
                new Operation(
                        "DeleteNode",
                        "DELETE " + pool + "/node/*",
                        "manage cluster-node-pools",
                        onPool(FakeNodePool::deleteNode)),
                new Operation(
                        "ListWorkRequests", "GET /20180222/workRequests", "read cluster-work-requests", this::listWork),
                new Operation(
                        "ListWorkRequestErrors",
                        "GET /20180222/workRequests/*/errors",
                        "read cluster-work-requests",
                        request -> OciReply.json(
                                200, List.of(Map.of("code", "LimitExceeded", "message", "Service limit reached")))),
                new Operation(
                        "CreateKubeconfig",
                        "POST /20180222/clusters/" + FakeOci.CLUSTER + "/kubeconfig/content",
                        "use clusters",
                        request -> OciReply.text("application/x-yaml", kubeconfig)),
                new Operation(
                        "ListShapes",
                        "GET /20160918/shapes",
                        "inspect instances",
                        request -> OciReply.page(
                                request, Json.parse(SHAPES).valueStream().toList())),
                new Operation(
                        "GetSecretBundle", "GET /20190301/secretbundles/*", "read secret-bundles", this::getSecret),
                new Operation(
                        "GetTable",
                        "GET " + table,
                        "read nosql-tables",
                        onTable((found, request) -> OciReply.json(200, Map.of("id", found.id())))),
                new Operation("GetRow", "GET " + table + "/rows", "read nosql-rows", onTable(FakeTable::getRow)),
                new Operation("UpdateRow", "PUT " + table + "/rows", "use nosql-rows", onTable(FakeTable::updateRow)),
                new Operation("GetObject", "GET /n/*/b/*/o/*", "read objects", this::getObject),
                new Operation("PostMetricData", "POST /20180401/metrics", "use metrics", this::postMetrics));
    }

    private OciReply listPools(OciRequest request) {
        return OciReply.page(
                request,
                pools.stream()
                        .map(FakeNodePool::summary)
                        .filter(pool -> Stream.of("compartmentId", "clusterId")
                                .allMatch(key -> request.parameter(key)
                                        .map(pool.path(key).asText()::equals)
                                        .orElse(true)))
                        .toList());
    }

    private OciReply listWork(OciRequest request) {
        List<String> statuses = request.parameters("status");
        List<JsonNode> work = new ArrayList<>(pools.stream()
                .filter(pool ->
                        request.parameter("resourceId").map(pool.id()::equals).orElse(true))
                .flatMap(pool -> pool.workRequests().stream())
                .filter(item -> statuses.isEmpty()
                        || statuses.contains(item.path("status").asText()))
                .toList());
        if (request.parameters("sortOrder").contains("DESC")) {
            Collections.reverse(work);
        }
        return OciReply.page(request, work);
    }

    private OciReply getObject(OciRequest request) {
        String text = objects.get(request.segment(1) + "/" + request.segment(3) + "/" + request.segment(5));
        return text == null
                ? OciReply.error(404, "ObjectNotFound", "The object does not exist")
                : OciReply.text("application/octet-stream", text);
    }

    private OciReply postMetrics(OciRequest request) {
        List<JsonNode> posted = request.json().path("metricData").valueStream().toList();
        if (posted.size() > 50
                || posted.stream().anyMatch(metric -> metric.path("dimensions").isEmpty())) {
            return OciReply.error(400, "InvalidParameter", "At most 50 metrics, each with a dimension");
        }
        metrics.addAll(posted);
        return OciReply.json(200, Map.of("failedMetricsCount", 0, "failedMetrics", List.of()));
    }

    private Function<OciRequest, OciReply> onPool(BiFunction<FakeNodePool, OciRequest, OciReply> handler) {
        return request -> pools.stream()
                .filter(pool -> pool.id().equals(request.segment(2)))
                .findFirst()
                .map(pool -> handler.apply(pool, request))
                .orElse(OciReply.NOT_FOUND);
    }

    private Function<OciRequest, OciReply> onTable(BiFunction<FakeTable, OciRequest, OciReply> handler) {
        return request -> Optional.ofNullable(tables.get(request.segment(2)))
                .map(table -> handler.apply(table, request))
                .orElse(OciReply.NOT_FOUND);
    }
}
