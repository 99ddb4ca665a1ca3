package dev.outrigger.acceptance.scheduler;

import static dev.outrigger.acceptance.scheduler.RandomNodes.HOSTNAME;
import static dev.outrigger.acceptance.scheduler.RandomNodes.WIDGET;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONE;
import static dev.outrigger.acceptance.scheduler.RandomNodes.ZONES;

import dev.outrigger.testbed.cluster.Workload;
import java.util.ArrayList;
import java.util.List;

/** Pods that mix the placement rules. The vocabulary is small, so that the rules of different pods meet. */
final class RandomPods {
    static final List<String> NAMESPACES = List.of("shop", "shop", "shop", "billing");

    /** What the pods refer to. */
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
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 0, preemptionPolicy: Never}
            ---
            {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100, preemptionPolicy: Never}
            """;

    private final Dice dice;
    private final List<String> nodes;

    RandomPods(Dice dice, List<String> nodes) {
        this.dice = dice;
        this.nodes = nodes;
    }

    /** A small pod with labels and no rules. */
    Workload plain(String name) {
        Workload pod = Workload.named(name).namespace(dice.oneOf(NAMESPACES)).label("tier", tier());
        dice.maybe(60, () -> pod.label("version", dice.oneOf("v1", "v2")));
        dice.maybe(90, () -> pod.requests(dice.oneOf("100m", "0.25", "500m", "1"), dice.oneOf("128Mi", "500M", "1Gi")));
        return pod;
    }

    /** Adds each kind of rule with this chance in a hundred. */
    Workload withRules(Workload pod, int chance) {
        dice.maybe(2 * chance, () -> resources(pod));
        dice.maybe(chance / 2, () -> pod.nodeSelector(ZONE, dice.oneOf(ZONES)));
        dice.maybe(chance / 2, () -> pod.nodeSelector("disk", dice.oneOf("ssd", "hdd")));
        dice.maybe(chance, () -> dice.times(1, 2, () -> nodeAffinity(pod)));
        dice.maybe(2 * chance, () -> dice.times(1, 2, () -> toleration(pod)));
        dice.maybe(chance, () -> hostPort(pod));
        dice.maybe(chance, () -> dice.times(1, 2, () -> podTerm(pod, "podAffinity")));
        dice.maybe(chance, () -> podTerm(pod, "podAntiAffinity"));
        dice.maybe(chance, () -> spread(pod, ZONE));
        dice.maybe(chance, () -> spread(pod, dice.oneOf(HOSTNAME, HOSTNAME, "rack")));
        return pod;
    }

    private void resources(Workload pod) {
        pod.requests(cpu(), memory());
        String main = "/spec/containers/0/resources";
        dice.maybe(15, () -> pod.set(main + "/limits/" + WIDGET.replace("/", "~1"), dice.oneOf("1", "2")));
        dice.maybe(15, () -> pod.set(main + "/limits/hugepages-2Mi", dice.oneOf("128Mi", "0.5Gi")));
        dice.maybe(20, () -> pod.set(main + "/requests/ephemeral-storage", dice.oneOf("5Gi", "10Gi", "'2e10'")));
        dice.maybe(20, () -> pod.add("/spec/containers", container("second", "")));
        for (String name : List.of("early", "late")) {
            dice.maybe(
                    30,
                    () -> pod.add("/spec/initContainers", container(name, dice.oneOf("", "restartPolicy: Always, "))));
        }
        dice.maybe(15, () -> pod.set("/spec/runtimeClassName", "sandbox"));
        // A pod's own requests may not be below its containers' sum.
        if (pod.json().path("spec").findValues("resources").size() == 1 && dice.percent(20)) {
            pod.set("/spec/resources/requests", dice.oneOf("{cpu: 3}", "{memory: 7Gi}", "{cpu: 2500m, memory: 8G}"));
        }
    }

    private String container(String name, String fields) {
        return "{name: %s, image: never-pulled, %sresources: {%s: {cpu: '%s', memory: '%s'}}}"
                .formatted(name, fields, dice.oneOf("requests", "requests", "limits"), cpu(), memory());
    }

    private String cpu() {
        return dice.oneOf("0", "100m", "0.5", "920m", "1", "1500m", "2", "1e0", "1000001u");
    }

    private String memory() {
        return dice.oneOf("0", "256Mi", "1G", "1.5Gi", "2147483648", "3e9", "4Gi", "6000000k");
    }

    private void nodeAffinity(Workload pod) {
        List<String> expressions = new ArrayList<>();
        dice.times(
                1,
                2,
                () -> expressions.add(dice.oneOf(
                        "{key: %s, operator: %s, values: [%s, %s]}"
                                .formatted(ZONE, inOrNot(), dice.oneOf(ZONES), dice.oneOf(ZONES)),
                        "{key: disk, operator: %s, values: [ssd]}".formatted(inOrNot()),
                        "{key: rack, operator: %s}".formatted(dice.oneOf("Exists", "DoesNotExist")),
                        "{key: generation, operator: %s, values: ['5']}".formatted(dice.oneOf("Gt", "Lt")))));
        String term = "{matchExpressions: " + expressions + "}";
        String byName = "{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}"
                .formatted(inOrNot(), dice.oneOf(nodes));
        pod.add(
                "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms",
                dice.percent(85) ? term : dice.oneOf(byName, byName, "{}"));
    }

    private void toleration(Workload pod) {
        String match = dice.oneOf(
                "key: dedicated, value: batch",
                "key: dedicated, operator: Equal, value: web",
                "key: dedicated, operator: Exists",
                "key: spot",
                "operator: Exists");
        pod.add(
                "/spec/tolerations",
                "{" + match + (dice.percent(40) ? ", effect: " + RandomNodes.effect(dice) : "") + "}");
    }

    private void hostPort(Workload pod) {
        String port = "{containerPort: %1$s, hostPort: %1$s, protocol: %2$s%3$s}"
                .formatted(
                        dice.oneOf("80", "80", "53"),
                        dice.oneOf("TCP", "TCP", "UDP"),
                        dice.oneOf("", "", ", hostIP: 0.0.0.0", ", hostIP: 127.0.0.1", ", hostIP: 127.0.0.2"));
        boolean inInitContainer = pod.json().path("spec").has("initContainers") && dice.percent(50);
        pod.add(inInitContainer ? "/spec/initContainers/0/ports" : "/spec/containers/0/ports", port);
    }

    private void podTerm(Workload pod, String kind) {
        String scope = dice.percent(70)
                ? ""
                : dice.oneOf(
                        ", namespaces: [billing]",
                        ", namespaceSelector: {}",
                        ", namespaceSelector: {matchLabels: {team: red}}",
                        ", namespaces: [shop], namespaceSelector: {matchLabels: {team: blue}}");
        String keys =
                dice.percent(80) ? "" : dice.oneOf(", matchLabelKeys: [version]", ", mismatchLabelKeys: [version]");
        pod.add(
                "/spec/affinity/" + kind + "/requiredDuringSchedulingIgnoredDuringExecution",
                "{topologyKey: %s, labelSelector: %s%s%s}"
                        .formatted(dice.oneOf(HOSTNAME, HOSTNAME, ZONE, "rack"), selector(pod), scope, keys));
    }

    private void spread(Workload pod, String key) {
        List<String> fields = new ArrayList<>(List.of(
                "topologyKey: " + key, "maxSkew: " + dice.oneOf("1", "1", "2"), "labelSelector: " + selector(pod)));
        boolean hard = dice.percent(90);
        fields.add("whenUnsatisfiable: " + (hard ? "DoNotSchedule" : "ScheduleAnyway"));
        dice.maybe(hard ? 25 : 0, () -> fields.add("minDomains: " + dice.between(2, 4)));
        dice.maybe(30, () -> fields.add("nodeAffinityPolicy: " + dice.oneOf("Honor", "Ignore")));
        dice.maybe(30, () -> fields.add("nodeTaintsPolicy: " + dice.oneOf("Honor", "Ignore")));
        dice.maybe(20, () -> fields.add("matchLabelKeys: [version]"));
        pod.add("/spec/topologySpreadConstraints", "{" + String.join(", ", fields) + "}");
    }

    private String selector(Workload pod) {
        String ownTier = "{matchLabels: {tier: %s}}"
                .formatted(pod.json().at("/metadata/labels/tier").asText());
        String itself = "{matchLabels: {app: %s}}".formatted(pod.name());
        return dice.percent(75)
                ? dice.oneOf(ownTier, ownTier, itself, "{matchLabels: {tier: %s}}".formatted(tier()))
                : dice.oneOf(
                        "{matchExpressions: [{key: tier, operator: %s, values: [%s, %s]}]}"
                                .formatted(inOrNot(), tier(), tier()),
                        "{matchExpressions: [{key: tier, operator: %s}]}"
                                .formatted(dice.oneOf("Exists", "DoesNotExist")),
                        "{}");
    }

    private String tier() {
        return dice.oneOf("web", "cache", "db", "queue");
    }

    private String inOrNot() {
        return dice.oneOf("In", "NotIn");
    }
}
