package dev.outrigger.testbed.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.Poll;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A real etcd and kube-apiserver on loopback, and the scheduler and controllers that a test asks for. Nothing runs pods:
 * see {@link Kubelet}.
 */
public final class ControlPlane implements AutoCloseable {
    private static final String ADMIN_TOKEN = "admin-" + UUID.randomUUID();
    private static final String OUTRIGGER_TOKEN = "outrigger-" + UUID.randomUUID();
    private static final Map<Parts, ControlPlane> SHARED = new HashMap<>();

    /** The components to run. */
    public record Parts(
            KubernetesVersion version, boolean scheduler, List<String> controllers, List<String> apiServerFlags) {
        public Parts withScheduler() {
            return new Parts(version, true, controllers, apiServerFlags);
        }

        /** By kube-controller-manager's short names, such as {@code replicaset}. */
        public Parts withControllers(String... names) {
            return new Parts(version, scheduler, List.of(names), apiServerFlags);
        }

        /** Adds the scheduler, and the controllers that replace evicted pods, make their resource claims and update PodDisruptionBudget status. */
        public Parts withWorkloads() {
            List<String> names =
                    new ArrayList<>(List.of("deployment", "replicaset", "daemonset", "statefulset", "disruption"));
            if (version == KubernetesVersion.NEWEST) {
                names.add("resource-claim-controller");
            }
            return withScheduler().withControllers(names.toArray(String[]::new));
        }

        public Parts withApiServerFlags(String... flags) {
            return new Parts(version, scheduler, controllers, List.of(flags));
        }

        /** Starts a new control plane, which the caller must close. */
        public ControlPlane start() {
            try {
                return new ControlPlane(this);
            } catch (IOException | GeneralSecurityException failure) {
                throw new IllegalStateException(failure);
            }
        }

        /** The JVM's shared control plane with these parts, reset to empty. Do not close it. */
        public ControlPlane shared() {
            synchronized (SHARED) {
                ControlPlane plane = SHARED.computeIfAbsent(this, Parts::start);
                plane.reset();
                return plane;
            }
        }
    }

    private final Parts parts;
    private final Path folder;
    private final int port = Loopback.freePort();
    private final int etcdPort = Loopback.freePort();
    private final List<ChildProcess> others = new ArrayList<>();
    private final Admin admin;
    private final Sweeper sweeper;
    private ChildProcess apiServer;

    private ControlPlane(Parts parts) throws IOException, GeneralSecurityException {
        this.parts = parts;
        folder = Files.createTempDirectory(
                Files.createDirectories(Path.of("target").toAbsolutePath()), "control-plane-");
        writeCredentials();
        others.add(startEtcd());
        apiServer = launchApiServer();
        admin = new Admin(server(), certificateAuthority(), ADMIN_TOKEN);
        awaitReady();
        Files.writeString(adminKubeconfig(), kubeconfig(server(), ADMIN_TOKEN));
        Files.writeString(outriggerKubeconfig(), kubeconfig(server(), OUTRIGGER_TOKEN));
        sweeper = new Sweeper(admin);
        if (parts.scheduler()) {
            others.add(startClient("kube-scheduler"));
        }
        if (!parts.controllers().isEmpty()) {
            others.add(
                    startClient("kube-controller-manager", "--controllers=" + String.join(",", parts.controllers())));
        }
    }

    /** The API server alone, to which more can be added. */
    public static Parts of(KubernetesVersion version) {
        return new Parts(version, false, List.of(), List.of());
    }

    public Admin admin() {
        return admin;
    }

    public URI server() {
        return URI.create("https://" + Loopback.HOST + ":" + port);
    }

    /** The PEM that verifies the server. */
    public String certificateAuthority() {
        try {
            return Files.readString(folder.resolve("apiserver.crt"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Path adminKubeconfig() {
        return folder.resolve("admin.kubeconfig");
    }

    /**
     * A kubeconfig for the user {@code outrigger} in the group {@code outrigger}, who has no permissions until a test
     * grants them.
     */
    public Path outriggerKubeconfig() {
        return folder.resolve("outrigger.kubeconfig");
    }

    public String outriggerToken() {
        return OUTRIGGER_TOKEN;
    }

    /** A kubeconfig that names no file, for this server or a relay to it. */
    public String kubeconfig(URI server, String token) {
        return """
                apiVersion: v1
                kind: Config
                current-context: testbed
                clusters:
                - name: testbed
                  cluster:
                    server: %s
                    certificate-authority-data: %s
                users:
                - name: testbed
                  user:
                    token: %s
                contexts:
                - name: testbed
                  context: {cluster: testbed, user: testbed}
                """.formatted(
                server,
                Base64.getEncoder().encodeToString(certificateAuthority().getBytes(StandardCharsets.UTF_8)),
                token);
    }

    /** Deletes everything that tests created, including RBAC objects and custom resources, but not namespaces. */
    public void reset() {
        if (!apiServer.isAlive()) {
            restartApiServer();
        }
        sweeper.sweep();
    }

    /**
     * Sets a node's creation time, for a test that moves the product's clock. The API server always sets that time
     * itself, so the node is rewritten in etcd. Nothing else may write to the node meanwhile.
     */
    public void setRegistrationTime(String node, Instant time) throws IOException {
        String text = time.truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode object = (ObjectNode) admin.node(node);
        object.withObject("/metadata").put("creationTimestamp", text).remove("resourceVersion");
        object.withObject("/status/conditions/0").put("lastTransitionTime", text);
        HttpRequest put = HttpRequest.newBuilder(URI.create(etcdAddress() + "/v3/kv/put"))
                .version(HttpClient.Version.HTTP_1_1)
                .POST(HttpRequest.BodyPublishers.ofString("{\"key\": \"%s\", \"value\": \"%s\"}"
                        .formatted(base64("/registry/minions/" + node), base64(object.toString()))))
                .build();
        try {
            HttpResponse<String> reply = HttpClient.newHttpClient().send(put, HttpResponse.BodyHandlers.ofString());
            if (reply.statusCode() != 200) {
                throw new IOException("etcd returned " + reply.body());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
        Poll.until(
                "the API server shows the node's new time",
                () -> admin.get(Admin.NODES + "/" + node + "?resourceVersion=0")
                        .at("/metadata/creationTimestamp")
                        .asText()
                        .equals(text));
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Kills the API server with SIGKILL, so that requests in flight fail. */
    public void stopApiServer() {
        apiServer.close();
    }

    /** Kills the API server if it is running, and starts it again with the same port, certificate and data. */
    public void restartApiServer() {
        stopApiServer();
        apiServer = launchApiServer();
        awaitReady();
    }

    @Override
    public void close() {
        apiServer.close();
        others.forEach(ChildProcess::close);
    }

    private void writeCredentials() throws IOException, GeneralSecurityException {
        Files.write(
                folder.resolve("tokens.csv"),
                List.of(ADMIN_TOKEN + ",admin,1,system:masters", OUTRIGGER_TOKEN + ",outrigger,2,outrigger"));
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        String key = Base64.getMimeEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        Files.write(
                folder.resolve("accounts.key"),
                List.of("-----BEGIN PRIVATE KEY-----", key, "-----END PRIVATE KEY-----"));
    }

    private ChildProcess startEtcd() {
        String peer = "http://" + Loopback.HOST + ":" + Loopback.freePort();
        return ChildProcess.start(
                        KubernetesVersion.NEWEST.program("etcd"),
                        "--data-dir=" + folder.resolve("etcd"),
                        "--listen-client-urls=" + etcdAddress(),
                        "--advertise-client-urls=" + etcdAddress(),
                        "--listen-peer-urls=" + peer,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=default=" + peer,
                        "--unsafe-no-fsync")
                .awaitPort(etcdPort);
    }

    private String etcdAddress() {
        return "http://" + Loopback.HOST + ":" + etcdPort;
    }

    private ChildProcess launchApiServer() {
        List<String> flags = new ArrayList<>(List.of(
                "--etcd-servers=" + etcdAddress(),
                "--bind-address=" + Loopback.HOST,
                "--advertise-address=" + Loopback.HOST,
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--token-auth-file=" + folder.resolve("tokens.csv"),
                "--authorization-mode=RBAC",
                "--service-account-issuer=" + server(),
                "--service-account-key-file=" + folder.resolve("accounts.key"),
                "--service-account-signing-key-file=" + folder.resolve("accounts.key"),
                "--service-cluster-ip-range=10.96.0.0/24",
                "--endpoint-reconciler-type=none",
                // These admission plugins depend on controllers that do not run here.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"));
        flags.addAll(parts.apiServerFlags());
        return launch("kube-apiserver", flags).awaitPort(port);
    }

    private void awaitReady() {
        apiServer.await("it is ready", () -> admin.responds("/readyz") && admin.responds("/api/v1/namespaces/default"));
    }

    private ChildProcess startClient(String name, String... more) {
        List<String> flags = new ArrayList<>(List.of(
                "--kubeconfig=" + adminKubeconfig(),
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=1000",
                "--kube-api-burst=1000"));
        if (parts.version() == KubernetesVersion.OLDEST) {
            flags.add("--port=0");
        }
        flags.addAll(List.of(more));
        return launch(name, flags);
    }

    private ChildProcess launch(String name, List<String> flags) {
        ProcessBuilder command = ChildProcess.command(parts.version().program(name), flags);
        // Trades memory for start-up time.
        command.environment().put("GOGC", "300");
        return ChildProcess.start(command);
    }
}
