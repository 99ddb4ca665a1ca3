package dev.outrigger.cli.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.Documents;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The chart's values, on their own or as Flux and Argo CD hold them. */
class HelmImportTest {
    private static final String OLD = "provider: aws, scaleDownDelayAfterDelete: 0s, ";
    private static final String NEWEST =
            OLD + "expander: least-waste, blockingSystemPodDistruptionTimeout: 1h, cordonNodeBeforeTerminating: true, ";
    private static final String PROD =
            "nodeGroupAutoDiscovery: 'asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/prod'";

    static Stream<Arguments> releases() throws IOException {
        return Stream.of(
                release(
                        "tags as one text",
                        file("helm-values-tags-as-text"),
                        NEWEST + "nodeGroupAutoDiscovery: 'asg:tag=eks:cluster-name=prod'"),
                release(
                        "tags as one text with commas and references",
                        values("""
                        team: shop
                        autoDiscovery:
                          clusterName: prod
                          tags: "owner={{- .Values.team -}},cluster={{$.Values.autoDiscovery.clusterName}}"
                        """),
                        OLD + "nodeGroupAutoDiscovery: 'asg:tag=owner=shop,cluster=prod'",
                        "team"),
                release(
                        "tags that are no texts give no rule, rather than a wider one",
                        values("autoDiscovery: {clusterName: prod, tags: [enabled, {cluster: prod}]}"),
                        OLD,
                        "autoDiscovery.tags"),
                release(
                        "empty tags do not become the default ones",
                        values("autoDiscovery: {clusterName: prod, tags: []}"),
                        OLD,
                        "autoDiscovery.tags"),
                release(
                        "values of a name or shape that the chart has no use for",
                        values("""
                        autoDiscovery: {clustername: prod, tags: [a]}
                        autoscalingGroups: [{name: a, minSize: 1, maxSize: 2, desired: 2}]
                        extraArgs: {balance-similar-node-groups: [false]}
                        customArgs: --max-nodes-total=3
                        """),
                        OLD + "nodes: '1:2:a'",
                        "autoDiscovery.clustername, autoDiscovery.tags, autoscalingGroups.desired,"
                                + " extraArgs.balance-similar-node-groups, customArgs"),
                release(
                        "a repeated key",
                        values("extraArgs: {max-nodes-total: 3}\nextraArgs: {v: 1}"),
                        OLD + "v: 1",
                        "the earlier extraArgs"),
                release(
                        "the chart's log level and the region",
                        values("awsRegion: eu-west-1\nextraArgs: {v: 4}"),
                        OLD + "awsRegion: eu-west-1",
                        "v 4"),
                release(
                        "a region in extraEnv overrides the chart's",
                        values("awsRegion: us-east-1\nextraEnv: {AWS_REGION: us-gov-west-1}"),
                        OLD + "awsRegion: us-gov-west-1",
                        "extraEnv"),
                release("a region that is still to be filled in", values("awsRegion: ${REGION}"), OLD, "awsRegion"),
                release(
                        "the same in the Deployment that the chart makes",
                        """
                        kind: Deployment
                        spec: {template: {spec: {containers: [{image: 'cluster-autoscaler:v1.30.0',
                          args: [--cloud-provider=aws, --v=5], env: [{name: AWS_REGION, value: us-east-2}],
                          envFrom: [{secretRef: {name: keys}}]}]}}}
                        """,
                        OLD + "awsRegion: us-east-2",
                        "v 5",
                        "env from keys"),
                release(
                        "a Deployment in a bare array, with the older variable for the region",
                        """
                        [{kind: Deployment, spec: {template: {spec: {containers: [{image: 'cluster-autoscaler:v1.29.0',
                          args: [--cloud-provider=aws], env: [{name: AWS_DEFAULT_REGION, value: eu-west-2}]}]}}}}]
                        """,
                        OLD + "awsRegion: eu-west-2"),
                release(
                        "tags on several lines of one text, which would match no group",
                        values("autoDiscovery:\n  clusterName: prod\n  tags: |\n    enabled\n    prod\n"),
                        OLD,
                        "autoDiscovery.tags"),
                release(
                        "a subchart under an alias",
                        "{aws-cluster-autoscaler: {autoDiscovery: {clusterName: prod}}, external-dns: {provider: aws}}",
                        NEWEST + PROD,
                        "external-dns"),
                release("Flux, with the chart and its version in an OCIRepository", """
                        kind: OCIRepository
                        metadata: {name: scaler}
                        spec: {url: 'oci://example.com/charts/cluster-autoscaler', ref: {tag: 9.37.0}}
                        ---
                        kind: HelmRelease
                        spec: {chartRef: {kind: OCIRepository, name: scaler}, values: {extraArgs: {v: 1}}}
                        """, OLD + "v: 1"),
                release("Flux, with them in a HelmChart", """
                        kind: HelmChart
                        metadata: {name: scaler, namespace: sources}
                        spec: {chart: cluster-autoscaler, version: 9.37.0}
                        ---
                        kind: HelmRelease
                        metadata: {namespace: scaling}
                        spec: {chartRef: {kind: HelmChart, name: scaler, namespace: sources}}
                        """, OLD + "namespace: scaling"),
                release("Flux 1", """
                        kind: HelmRelease
                        spec:
                          chart: {name: cluster-autoscaler, version: 9.10.7}
                          valuesFrom: [{configMapKeyRef: {name: shared}}]
                        """, OLD, "valuesFrom shared"),
                release(
                        "Flux",
                        file("flux-helmrelease"),
                        OLD + PROD + ", namespace: scaling, expander: priority, skipNodesWithLocalStorage: false"),
                release(
                        "Flux, with values from objects in the file and outside it",
                        """
                        kind: HelmRelease
                        metadata: {name: dns, namespace: ops}
                        spec: {chart: {spec: {chart: external-dns}}, values: {extraArgs: {v: 1}}}
                        ---
                        kind: ConfigMap
                        metadata: {name: common, namespace: other}
                        data: {values.yaml: 'extraArgs: {paused: true}'}
                        ---
                        kind: ConfigMap
                        metadata: {name: common, namespace: ops}
                        data:
                          cluster: prod
                          values.yaml: |
                            extraArgs: {max-nodes-total: 10, scan-interval: 30s}
                        ---
                        kind: Secret
                        metadata: {name: keys, namespace: ops}
                        stringData: {values.yaml: 'extraArgs: {paused: true}'}
                        ---
                        kind: HelmRelease
                        metadata: {name: scaler, namespace: ops}
                        spec:
                          chart: {spec: {chart: cluster-autoscaler, version: 9.37.x, valuesFiles: [big.yaml]}}
                          valuesFrom:
                            - {kind: ConfigMap, name: common, valuesKey: cluster, targetPath: autoDiscovery.clusterName}
                            - {kind: ConfigMap, name: common}
                            - {kind: ConfigMap, name: elsewhere}
                            - {kind: Secret, name: keys}
                          values: {autoDiscovery: {clusterName: inline}, extraArgs: {max-nodes-total: 20}}
                          postRenderers: [{kustomize: {}}]
                        """,
                        OLD + PROD + ", namespace: ops, maxNodesTotal: 20, scanInterval: 30s",
                        "valuesFiles big.yaml",
                        "valuesFrom ConfigMap elsewhere",
                        "valuesFrom Secret keys",
                        "postRenderers"),
                release(
                        "Flux, with a chart that only its values identify",
                        "kind: HelmRelease\nspec: {chartRef: {name: scaler}, values: {autoDiscovery: {clusterName: prod}}}",
                        NEWEST + PROD),
                release("Argo CD's values", file("argo-application-values"), OLD + PROD + ", namespace: kube-system"),
                release(
                        "Argo CD's parameters",
                        file("argo-application-parameters"),
                        NEWEST + PROD + ", scaleDownUtilizationThreshold: 0.6"),
                release(
                        "Argo CD's parameters override a valuesObject, which hides the values",
                        application("""
                        values: 'extraArgs: {paused: true}'
                        valuesObject:
                          autoscalingGroups: [{name: a, minSize: 1, maxSize: 2}]
                          extraArgs: {max-nodes-total: 10}
                        parameters:
                          - {name: 'autoscalingGroups[0].maxSize', value: '7'}
                          - {name: extraArgs.max-nodes-total, value: '20'}
                          - {name: extraArgs.expander, value: 'priority\\,most-pods'}
                          - {name: extraArgs.balance-similar-node-groups, value: 'null'}
                          - {name: autoDiscovery.clusterName, value: prod}
                          - {name: autoDiscovery.tags, value: '{a=1,b}'}
                          - {name: 'autoDiscovery.tags[3]', value: c}
                          - {name: 'podAnnotations.iam\\.amazonaws\\.com/role', value: scaler}
                          - {name: 'customArgs[-1]', value: x}
                        """),
                        OLD + """
                        nodes: '1:7:a', maxNodesTotal: 20, expander: [priority, most-pods], balanceSimilarNodeGroups: true,
                        nodeGroupAutoDiscovery: 'asg:tag=a=1,b,c'""",
                        "helm.values",
                        "customArgs[-1]",
                        "podAnnotations"),
                release(
                        "Argo CD's several sources",
                        """
                        kind: Application
                        spec:
                          destination: {namespace: scaling}
                          sources:
                            - {repoURL: git, ref: values}
                            - {chart: metrics-server, helm: {values: '{{ broken'}}
                            - chart: cluster-autoscaler
                              targetRevision: 9.43.2
                              helm:
                                valueFiles: [$values/prod.yaml]
                                fileParameters: [{name: expanderPriorities, path: order.txt}]
                                valuesObject: {autoDiscovery: {clusterName: prod}}
                        """,
                        OLD + PROD + ", namespace: scaling",
                        "valueFiles $values/prod.yaml",
                        "fileParameters order.txt, for expanderPriorities",
                        "the source metrics-server"),
                release(
                        "an ApplicationSet with a parent chart in Git",
                        """
                        kind: ApplicationSet
                        spec:
                          generators: [{clusters: {}}]
                          template:
                            spec:
                              source:
                                path: addons/scaling
                                targetRevision: 9.20.0
                                helm:
                                  parameters:
                                    - {name: cluster-autoscaler.autoDiscovery.clusterName, value: prod}
                                    - {name: alerts.enabled, value: 'true'}
                        """,
                        NEWEST + PROD,
                        "the values.yaml in addons/scaling",
                        "generators",
                        "alerts"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("releases")
    void eachValueIsCarriedOverOrNamed(String name, String source, String expected, List<String> named) {
        Migration migration = migrate(source);

        assertThat(load(migration))
                .as("%s:%n%s", name, migration.configuration())
                .isEqualTo(Configuration.parse("expected", "{" + expected + "}"));
        assertThat(migration.leftBehind())
                .map(line -> line.substring(0, line.indexOf(": ")))
                .containsExactlyInAnyOrderElementsOf(named);
    }

    /** The images are the defaults of the chart's own values.yaml, on either side of each step. */
    @ParameterizedTest
    @CsvSource({
        "9.4.0, '', v1.18.1",
        "9.5.0, '', v1.20.0",
        "9.46.6, '', v1.32.0",
        "9.46, '', v1.32.0",
        "9.47.0, '', v1.33.0",
        "9.51.0, '', v1.33.0",
        "9.52.0, '', v1.34.1",
        "9.x, '', v1.35.0",
        "9.53.0, v1.30.0, v1.30.0"
    })
    void theChartsVersionChoosesTheDefaultsUnlessTheImageIsNamed(String chart, String tag, String image) {
        Migration migration = migrate("kind: HelmRelease\nspec: {chart: {spec: {chart: cluster-autoscaler, version: "
                + chart + "}}, values: {image: {tag: '" + tag + "'}}}");

        assertThat(load(migration)).isEqualTo(load(migrate("{cloudProvider: aws, image: {tag: " + image + "}}")));
    }

    @ParameterizedTest
    @CsvSource({"${CLUSTER}", "{{name}}", "$ARGOCD_APP_NAME"})
    void aVariableThatTheToolFillsInIsPointedOut(String variable) {
        Migration migration =
                migrate(application("parameters: [{name: autoDiscovery.clusterName, value: '" + variable + "'}]"));

        assertThat(migration.remarks())
                .containsExactly("nodeGroupAutoDiscovery still holds a placeholder; fill it in.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            values: 'a: [b'      | helm.values of the Argo CD Application scaler:1: not valid YAML
            values: prod.yaml    | helm.values of the Argo CD Application scaler: Helm values are a mapping
            valuesObject: [a, b] | helm.valuesObject of the Argo CD Application scaler: Helm values are a mapping
            """)
    void malformedValuesAreRefused(String helm, String message) {
        assertThatThrownBy(() -> migrate(application(helm)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anotherChartIsNotTakenForTheAutoscaler() {
        assertThatThrownBy(
                        () -> migrate(
                                "kind: Application\nspec: {source: {chart: external-dns, helm: {values: 'extraArgs: {v: 1}'}}}"))
                .hasMessageContainingAll("holds no Cluster Autoscaler", "in its Application");
    }

    private static Arguments release(String name, String source, String expected, String... named) {
        return arguments(name, source, expected, List.of(named));
    }

    private static String file(String name) throws IOException {
        return Files.readString(Path.of("src/test/resources/import", name + ".yaml"));
    }

    private static String values(String yaml) {
        return "image: {tag: v1.30.0}\n" + yaml;
    }

    private static String application(String helm) {
        return """
                kind: Application
                metadata: {name: scaler}
                spec:
                  source:
                    chart: cluster-autoscaler
                    targetRevision: 9.37.0
                    helm:
                """ + helm.indent(6);
    }

    private static Migration migrate(String text) {
        return Migration.of(
                "source.yaml", Documents.read("source.yaml", new ByteArrayInputStream(text.getBytes(UTF_8))));
    }

    private static Settings load(Migration migration) {
        return Configuration.parse("imported", migration.configuration());
    }
}
