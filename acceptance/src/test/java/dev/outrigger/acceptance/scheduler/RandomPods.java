package dev.outrigger.acceptance.scheduler;

import static dev.outrigger.acceptance.scheduler.RandomNodes.HOSTNAME;
import static dev.outrigger.acceptance.scheduler.RandomNodes.WIDGET;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONE;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONES;

import dev.outrigger.testbed.cluster.Workload;
import java.util.ArrayList;
import java.util.List;

/**
 * Pods that mix scheduling constraints. They draw from few labels, so that the constraints of different pods interact.
 */
final class RandomPods {
    static final List<String> NAMESPACES = List.of("shop", "shop", "shop", "billing");

    /** Creates the objects that the pods refer to. */
    static final String PREREQUISITES = """
            {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: red}}}
            ---
            {apiVersion: v1, kind: Namespace, metadata: {name: billing, labels: {team: blue}}}
            ---
            {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox,
              overhead: {podFixed: {cpu: 250m, memory: 512Mi}}}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: expendable}, value: -100}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: -5}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: serving}, value: 50}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 0, preemptionPolicy: Never}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100, preemptionPolicy: Never}
            """;

    private final Random random;
    private final List<String> nodes;

    RandomPods(Random random, List<String> nodes) {
        this.random = random;
        this.nodes = nodes;
    }

    /** A small pod with labels and no rules. */
    Workload plain(String name) {
        Workload pod = Workload.named(name).namespace(random.oneOf(NAMESPACES)).label("tier", tier());
        random.maybe(60, () -> pod.label("version", random.oneOf("v1", "v2")));
        random.maybe(
                90,
                () -> pod.requests(random.oneOf("100m", "0.25", "500m", "1"), random.oneOf("128Mi", "500M", "1Gi")));
        return pod;
    }

    /** Adds each kind of constraint with this probability, in percent. */
    Workload withRules(Workload pod, int chance) {
        random.maybe(2 * chance, () -> resources(pod));
        random.maybe(chance / 2, () -> pod.nodeSelector(ZONE, random.oneOf(ZONES)));
        random.maybe(chance / 2, () -> pod.nodeSelector("disk", random.oneOf("ssd", "hdd")));
        random.maybe(chance, () -> random.times(1, 2, () -> nodeAffinity(pod)));
        random.maybe(2 * chance, () -> random.times(1, 2, () -> toleration(pod)));
        random.maybe(chance, () -> hostPort(pod));
        random.maybe(chance, () -> random.times(1, 2, () -> podTerm(pod, "podAffinity")));
        random.maybe(chance, () -> podTerm(pod, "podAntiAffinity"));
        random.maybe(chance, () -> spread(pod, ZONE));
        random.maybe(chance, () -> spread(pod, random.oneOf(HOSTNAME, HOSTNAME, "rack")));
        return pod;
    }

    private void resources(Workload pod) {
        pod.requests(cpu(), memory());
        String main = "/spec/containers/0/resources";
        random.maybe(15, () -> pod.set(main + "/limits/" + WIDGET.replace("/", "~1"), random.oneOf("1", "2")));
        random.maybe(15, () -> pod.set(main + "/limits/hugepages-2Mi", random.oneOf("128Mi", "0.5Gi")));
        random.maybe(20, () -> pod.set(main + "/requests/ephemeral-storage", random.oneOf("5Gi", "10Gi", "'2e10'")));
        random.maybe(20, () -> pod.add("/spec/containers", container("second", "")));
        for (String name : List.of("early", "late")) {
            random.maybe(
                    30,
                    () -> pod.add(
                            "/spec/initContainers", container(name, random.oneOf("", "restartPolicy: Always, "))));
        }
        random.maybe(15, () -> pod.set("/spec/runtimeClassName", "sandbox"));
        // A pod's own requests may not be below its containers' sum.
        if (pod.json().path("spec").findValues("resources").size() == 1 && random.percent(20)) {
            pod.set("/spec/resources/requests", random.oneOf("{cpu: 3}", "{memory: 7Gi}", "{cpu: 2500m, memory: 8G}"));
        }
    }

    private String container(String name, String fields) {
        return "{name: %s, image: never-pulled, %sresources: {%s: {cpu: '%s', memory: '%s'}}}"
                .formatted(name, fields, random.oneOf("requests", "requests", "limits"), cpu(), memory());
    }

    private String cpu() {
        return random.oneOf("0", "100m", "0.5", "920m", "1", "1500m", "2", "1e0", "1000001u");
    }

    private String memory() {
        return random.oneOf("0", "256Mi", "1G", "1.5Gi", "2147483648", "3e9", "4Gi", "6000000k");
    }

    private void nodeAffinity(Workload pod) {
        List<String> expressions = new ArrayList<>();
        random.times(
                1,
                2,
                () -> expressions.add(random.oneOf(
                        "{key: %s, operator: %s, values: [%s, %s]}"
                                .formatted(ZONE, inOrNot(), random.oneOf(ZONES), random.oneOf(ZONES)),
                        "{key: disk, operator: %s, values: [ssd]}".formatted(inOrNot()),
                        "{key: rack, operator: %s}".formatted(random.oneOf("Exists", "DoesNotExist")),
                        "{key: generation, operator: %s, values: ['5']}".formatted(random.oneOf("Gt", "Lt")))));
        String term = "{matchExpressions: " + expressions + "}";
        String byName = "{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}"
                .formatted(inOrNot(), random.oneOf(nodes));
        pod.add(
                "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms",
                random.percent(85) ? term : random.oneOf(byName, byName, "{}"));
    }

    private void toleration(Workload pod) {
        String match = random.oneOf(
                "key: dedicated, value: batch",
                "key: dedicated, operator: Equal, value: web",
                "key: dedicated, operator: Exists",
                "key: spot",
                "operator: Exists");
        pod.add(
                "/spec/tolerations",
                "{" + match + (random.percent(40) ? ", effect: " + RandomNodes.effect(random) : "") + "}");
    }

    private void hostPort(Workload pod) {
        String port = "{containerPort: %1$s, hostPort: %1$s, protocol: %2$s%3$s}"
                .formatted(
                        random.oneOf("80", "80", "53"),
                        random.oneOf("TCP", "TCP", "UDP"),
                        random.oneOf("", "", ", hostIP: 0.0.0.0", ", hostIP: 127.0.0.1", ", hostIP: 127.0.0.2"));
        boolean inInitContainer = pod.json().path("spec").has("initContainers") && random.percent(50);
        pod.add(inInitContainer ? "/spec/initContainers/0/ports" : "/spec/containers/0/ports", port);
    }

    private void podTerm(Workload pod, String kind) {
        String scope = random.percent(70)
                ? ""
                : random.oneOf(
                        ", namespaces: [billing]",
                        ", namespaceSelector: {}",
                        ", namespaceSelector: {matchLabels: {team: red}}",
                        ", namespaces: [shop], namespaceSelector: {matchLabels: {team: blue}}");
        String keys =
                random.percent(80) ? "" : random.oneOf(", matchLabelKeys: [version]", ", mismatchLabelKeys: [version]");
        pod.add(
                "/spec/affinity/" + kind + "/requiredDuringSchedulingIgnoredDuringExecution",
                "{topologyKey: %s, labelSelector: %s%s%s}"
                        .formatted(random.oneOf(HOSTNAME, HOSTNAME, ZONE, "rack"), selector(pod), scope, keys));
    }

    private void spread(Workload pod, String key) {
        List<String> fields = new ArrayList<>(List.of(
                "topologyKey: " + key, "maxSkew: " + random.oneOf("1", "1", "2"), "labelSelector: " + selector(pod)));
        boolean hard = random.percent(90);
        fields.add("whenUnsatisfiable: " + (hard ? "DoNotSchedule" : "ScheduleAnyway"));
        random.maybe(hard ? 25 : 0, () -> fields.add("minDomains: " + random.between(2, 4)));
        random.maybe(30, () -> fields.add("nodeAffinityPolicy: " + random.oneOf("Honor", "Ignore")));
        random.maybe(30, () -> fields.add("nodeTaintsPolicy: " + random.oneOf("Honor", "Ignore")));
        random.maybe(20, () -> fields.add("matchLabelKeys: [version]"));
        pod.add("/spec/topologySpreadConstraints", "{" + String.join(", ", fields) + "}");
    }

    private String selector(Workload pod) {
        String ownTier = "{matchLabels: {tier: %s}}"
                .formatted(pod.json().at("/metadata/labels/tier").asText());
        String itself = "{matchLabels: {app: %s}}".formatted(pod.name());
        return random.percent(75)
                ? random.oneOf(ownTier, ownTier, itself, "{matchLabels: {tier: %s}}".formatted(tier()))
                : random.oneOf(
                        "{matchExpressions: [{key: tier, operator: %s, values: [%s, %s]}]}"
                                .formatted(inOrNot(), tier(), tier()),
                        "{matchExpressions: [{key: tier, operator: %s}]}"
                                .formatted(random.oneOf("Exists", "DoesNotExist")),
                        "{}");
    }

    private String tier() {
        return random.oneOf("web", "cache", "db", "queue");
    }

    private String inOrNot() {
        return random.oneOf("In", "NotIn");
    }
}
