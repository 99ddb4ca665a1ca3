package dev.outrigger.function.oci;

import com.oracle.bmc.secrets.SecretsClient;
import com.oracle.bmc.secrets.model.Base64SecretBundleContentDetails;
import com.oracle.bmc.secrets.requests.GetSecretBundleRequest;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.oci.Call;
import dev.outrigger.oci.OciSession;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** The secret that holds the headers for the OTLP collector. */
record VaultSecret(OciSession session, Deployment deployment) {

    /** Empty if the stack names no secret. */
    String text(Deadline deadline) {
        String id = deployment.otlpHeadersSecret();
        if (id.isEmpty()) {
            return "";
        }
        try (SecretsClient client = session.client(SecretsClient.builder())) {
            GetSecretBundleRequest request =
                    GetSecretBundleRequest.builder().secretId(id).build();
            Base64SecretBundleContentDetails content = (Base64SecretBundleContentDetails) session.read(
                            Call.to("read secret " + id, null, "read secret-bundles"),
                            deadline,
                            () -> client.getSecretBundle(request))
                    .getSecretBundle()
                    .getSecretBundleContent();
            return new String(Base64.getDecoder().decode(content.getContent()), StandardCharsets.UTF_8);
        }
    }
}
