package dev.outrigger.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.kubernetes.access.Json;
import dev.outrigger.kubernetes.access.ReadFailure;
import dev.outrigger.kubernetes.decode.Interner;
import dev.outrigger.kubernetes.decode.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The cluster checks of {@code doctor}: connectivity, permissions and other autoscalers. */
final class Diagnosis {
    private static final String SERVER = "Kubernetes API server";
    private static final String OTHER_AUTOSCALERS = "Other autoscalers";
    private static final int OLDEST_MINOR_VERSION = 21;

    private final ApiConnection connection;
    private final Deadline deadline;
    private final List<Check> checks = new ArrayList<>();

    Diagnosis(ApiConnection connection, Deadline deadline) {
        this.connection = connection;
        this.deadline = deadline;
    }

    List<Check> run(Settings settings, boolean acting) {
        if (isReachable()) {
            review(
                    "Kubernetes permissions to read",
                    Permission.toRead(),
                    ReadFailure.DEFAULT_MANIFEST,
                    "outrigger-observer or outrigger");
            if (acting) {
                review(
                        "Kubernetes permissions to act",
                        Permission.toAct(settings),
                        ReadFailure.DEFAULT_MANIFEST,
                        "outrigger");
                reviewSurges();
                checks.add(Check.passed("Kubernetes permission to steer scale-in", steering()));
            }
            checks.add(otherAutoscalers(settings, acting));
        }
        return List.copyOf(checks);
    }

    private boolean isReachable() {
        try {
            JsonNode version = connection.get("/version", deadline).orElseGet(Json::object);
            String detail =
                    connection.server() + " runs " + version.path("gitVersion").asText("an unknown version");
            boolean supported =
                    Lister.parseVersion(version.path("minor").asText().replace("+", "")) >= OLDEST_MINOR_VERSION;
            checks.add(
                    supported
                            ? Check.passed(SERVER, detail)
                            : Check.failed(
                                    SERVER,
                                    detail,
                                    "Outrigger needs Kubernetes 1." + OLDEST_MINOR_VERSION + " or later."));
            return true;
        } catch (BadInputException untrusted) {
            checks.add(
                    Check.failed(
                            SERVER,
                            String.valueOf(untrusted.getMessage()),
                            "Check the credentials and the certificate authority. On EKS, the role needs an access entry or a line in aws-auth."));
        } catch (ServiceException unreachable) {
            checks.add(
                    Check.failed(
                            SERVER,
                            String.valueOf(unreachable.getMessage()),
                            "Check the address and the network. A private endpoint needs the function in its network, and a firewall rule that lets it in."));
        }
        return false;
    }

    /** Checks the surge permissions, which are needed only for Deployments that have opted in. */
    private void reviewSurges() {
        List<Deployment> optedIn;
        try {
            optedIn = new Lister(connection.transport(), new Interner())
                    .list(Kind.DEPLOYMENT, Lister.ANY_VERSION, deadline)
                    .all(Deployment.class);
        } catch (ReadFailure reportedByTheAutoscalerCheck) {
            return;
        }
        if (!optedIn.isEmpty()) {
            review(
                    "Kubernetes permissions to surge",
                    optedIn.stream()
                            .sorted(Comparator.comparing(Deployment::key))
                            .flatMap(Permission::toSurge)
                            .toList(),
                    Permission.SURGE_MANIFEST,
                    "outrigger");
        }
    }

    /** The permission is optional, so this is never a failure. */
    private String steering() {
        try {
            return Permission.TO_STEER.isGranted(connection, deadline)
                    ? "granted: Outrigger may set pods' deletion costs"
                    : "not granted for all namespaces. It is optional; " + Permission.STEER_MANIFEST
                            + " lets Outrigger set pods' deletion costs";
        } catch (ServiceException failure) {
            return "unknown, and optional: " + failure.getMessage();
        }
    }

    private void review(String subject, List<Permission> permissions, String manifest, String groups) {
        int before = checks.size();
        try {
            permissions.stream()
                    .filter(permission -> !permission.isGranted(connection, deadline))
                    .forEach(permission -> checks.add(Check.failed(
                            "Kubernetes permission: " + permission,
                            "not granted",
                            "Apply " + manifest + ", and put this identity in the group " + groups + ".")));
        } catch (ServiceException failure) {
            checks.add(Check.failed(
                    subject, String.valueOf(failure.getMessage()), "Check the credentials, then try again."));
        }
        if (checks.size() == before) {
            checks.add(Check.passed(subject, "all " + permissions.size() + " are granted"));
        }
    }

    private Check otherAutoscalers(Settings settings, boolean acting) {
        Lister lister = new Lister(connection.transport(), new Interner());
        List<ClusterObject> objects = new ArrayList<>();
        try {
            for (Kind kind : List.of(Kind.NODE, Kind.DEPLOYMENT, Kind.LEASE, Kind.OPENSHIFT_AUTOSCALER)) {
                objects.addAll(
                        lister.list(kind, Lister.ANY_VERSION, deadline).objects.values());
            }
        } catch (ReadFailure failure) {
            return Check.failed(OTHER_AUTOSCALERS, failure.getMessage(), "Fix the failures above, then try again.");
        }
        boolean onGke = settings.get(ProviderOptions.PROVIDER) == ProviderName.GKE;
        List<String> running = OtherAutoscaler.runningIn(Cluster.of(objects), onGke, Instant.now()).stream()
                .map(other -> other.kind() + " " + other.name())
                .toList();
        if (running.isEmpty()) {
            return Check.passed(OTHER_AUTOSCALERS, "none is running");
        }
        String detail = "running: " + String.join(", ", running);
        if (!acting) {
            return Check.passed(
                    OTHER_AUTOSCALERS, detail + "; Outrigger only observes, so stop it before you switch to act");
        }
        return settings.get(GeneralOptions.IGNORE_RIVALS)
                ? Check.passed(OTHER_AUTOSCALERS, detail + "; the settings allow it")
                : Check.failed(OTHER_AUTOSCALERS, detail, ReasonCode.OTHER_AUTOSCALER_RUNNING.fix());
    }
}
