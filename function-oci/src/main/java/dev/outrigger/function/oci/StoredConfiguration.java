package dev.outrigger.function.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.oracle.bmc.objectstorage.ObjectStorageClient;
import com.oracle.bmc.objectstorage.requests.GetObjectRequest;
import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.settings.ProviderName;
import dev.outrigger.engine.settings.ProviderOptions;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.oci.Call;
import dev.outrigger.oci.OciSession;
import dev.outrigger.runtime.Setup;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The user's settings, from Object Storage: a function's own configuration holds only 4 KB. */
final class StoredConfiguration {
    private static final String OBJECT = "configuration.yaml";
    private static final int LARGEST = 1 << 20;

    private final OciSession session;
    private final Deployment deployment;
    private final ObjectStorageClient client;

    StoredConfiguration(OciSession session, Deployment deployment) {
        this.session = session;
        this.deployment = deployment;
        this.client = session.client(ObjectStorageClient.builder());
    }

    Setup read(Deadline deadline) {
        String name = deployment.bucket() + "/" + OBJECT;
        byte[] bytes = session.read(
                Call.to("read " + name, deployment.compartment(), "read objects"), deadline, this::download);
        if (bytes.length > LARGEST) {
            throw new BadInputException(name + " is past the limit of 1 MiB");
        }
        Settings base = Settings.DEFAULTS
                .with(ProviderOptions.PROVIDER, ProviderName.OCI)
                .with(ProviderOptions.CLUSTER_NAME, deployment.cluster());
        String text = new String(bytes, UTF_8);
        Setup setup = Setup.parse(deployment.mode(), name, text, base);
        if (setup.settings().get(ProviderOptions.PROVIDER) == ProviderName.CLUSTERAPI) {
            // The stack's cluster holds the Machines, and clusterName is Cluster API's name for the one that is scaled.
            return Setup.parse(deployment.mode(), name, text, Settings.DEFAULTS);
        }
        if (!setup.settings().get(ProviderOptions.CLUSTER_NAME).equals(deployment.cluster())) {
            throw new BadInputException(
                    name + ": clusterName is not the stack's cluster, " + deployment.cluster() + "; leave it out");
        }
        return setup;
    }

    private byte[] download() {
        GetObjectRequest request = GetObjectRequest.builder()
                .namespaceName(deployment.namespace())
                .bucketName(deployment.bucket())
                .objectName(OBJECT)
                .build();
        try (InputStream content = client.getObject(request).getInputStream()) {
            return content.readNBytes(LARGEST + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
