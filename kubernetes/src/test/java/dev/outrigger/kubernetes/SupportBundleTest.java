package dev.outrigger.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A directory in which only some files hold Kubernetes objects. */
class SupportBundleTest {
    @TempDir
    Path bundle;

    @BeforeEach
    void writeANode() throws IOException {
        write("cluster/n1.yaml", "{kind: Node, metadata: {name: n1}}");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            version.json               | {"info": {"major": "1"}, "string": "v1.34.0"}
            nodes-errors.json          | ["nodes is forbidden"]
            resources.json             | [{"kind": "APIResourceList"}, {"groupVersion": "v1", "resources": [{"kind": "Pod"}]}]
            Chart.yaml                 | {apiVersion: v2, name: shop}
            report.json                | {"metadata": {"took": 3}, "results": []}
            events/shop.json           | {"metadata": {}, "items": [{"metadata": {"name": "e"}, "reason": "Pulled"}]}
            events/quiet.json          | {"metadata": {"resourceVersion": "7"}, "items": []}
            limitranges/shop.json      | null
            nodes/metrics.json         | {"cpu": 3}
            empty.json                 | ``
            exec/stdout.json           | command not found
            exec/cut.json              | {"disks": [{"size":
            exec/not-text.json         | ÿÿÿ
            """)
    void anotherKindOfFileIsSkippedAndNamed(String name, String content) throws IOException {
        Path file = write(name, content);

        Snapshots.Snapshot snapshot = Snapshots.read(bundle);

        assertThat(snapshot.cluster().nodes()).map(Node::name).containsExactly("n1");
        assertThat(snapshot.notices()).contains("Skipped 1 file that holds no Kubernetes object: " + file + ".");
        assertThatThrownBy(() -> Snapshots.read(file)).isInstanceOf(BadInputException.class);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cut.json                         | {"apiVersion": "v1", "items": [{"kind": "Po            | cut short
            cut.yaml                         | apiVersion: v1                                         | it has no kind
            kindless.yaml                    | {metadata: {name: p}, spec: {}}                        | it has no kind
            nameless.yaml                    | {kind: Node, status: {}}                               | has no metadata.name
            typo.yaml                        | {kind: node, metadata: {name: n2}}                     | should be Node
            array.json                       | [{"metadata": {"name": "n2"}, "status": {}}]           | has no kind
            untyped.json                     | {"items": [{"metadata": {"name": "p"}, "spec": {}}]}   | has no kind
            storage-classes.json             | {"items": [{"metadata": {"name": "fast"}}]}            | has no kind
            wrong-item.json                  | [{"kind": "Node", "metadata": {"name": 1}, "spec": 1}] | must be a mapping
            second.yaml                      | {a: b}~---~{kind: Node, metadata: {name: n2}}          | it has no kind
            warning.yaml                     | Warning: a: b~kind: Node                               | line 1
            pods.json                        | ``                                                     | is empty
            pods.yaml                        | NAME READY~web 1/1                                     | kubectl's table
            pod-disruption-budgets/shop.json | {"ki                                                   | line 1
            """)
    void aBrokenFileOfObjectsIsAnError(String name, String content, String cause) throws IOException {
        Path file = write(name, content.replace('~', '\n'));

        assertThatThrownBy(() -> Snapshots.read(bundle))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(file.toString())
                .hasMessageContaining(cause);
    }

    @Test
    void anArrayOfCustomResourcesIsNoError() throws IOException {
        write("custom-resources/nodes.longhorn.io/storage.yaml", """
                - {apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: disk}}
                """);

        assertThat(Snapshots.read(bundle).cluster().nodes()).map(Node::name).containsExactly("n1");
    }

    @Test
    void manyFilesOfOneFolderAreCounted() throws IOException {
        for (int namespace = 0; namespace < 8; namespace++) {
            write("rules/" + namespace + ".json", "[{\"verbs\": []}]");
        }

        assertThat(Snapshots.read(bundle).notices().get(0))
                .startsWith("Skipped 8 files")
                .endsWith("4.json, 3 more in " + bundle.resolve("rules") + ".");
        assertThatThrownBy(() -> Snapshots.read(bundle.resolve("rules")))
                .hasMessageContaining("rules holds no Kubernetes object");
    }

    /** In Latin-1, so that a letter beyond ASCII makes the file invalid as UTF-8. */
    private Path write(String name, String content) throws IOException {
        Path file = bundle.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, content, StandardCharsets.ISO_8859_1);
    }
}
