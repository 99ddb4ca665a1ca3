package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.PodTemplate;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The spec of a kind that makes pods from a template. */
final class WorkloadSpec {
    private static final int DEFAULT_BACKOFF_LIMIT = 6;

    /** A container's exit codes after SIGKILL and SIGTERM. */
    private static final List<String> EVICTION_EXIT_CODES = List.of("137", "143");

    private Metadata templateMetadata = new Metadata();
    private final PodSpec template = new PodSpec(true);
    private final StrategySpec strategy = new StrategySpec();
    private int replicas = 1;
    private int backoffLimit = DEFAULT_BACKOFF_LIMIT;
    private int backoffLimitPerIndex = -1;
    private List<String> actionsOnEviction = List.of();

    void read(String field, Cursor in) {
        switch (field) {
            case "replicas" -> replicas = in.integer(1);
            case "template" -> readTemplate(in);
            case "backoffLimit" -> backoffLimit = in.integer(DEFAULT_BACKOFF_LIMIT);
            case "backoffLimitPerIndex" -> backoffLimitPerIndex = in.integer(-1);
            case "podFailurePolicy" ->
                actionsOnEviction = in.at("rules", rules -> rules.list(WorkloadSpec::actionOnEviction), List.of());
            default -> strategy.read(field, in);
        }
    }

    DaemonSet toDaemonSet(Metadata metadata, Cursor in) {
        return template.toDaemonSet(metadata, templateMetadata, in);
    }

    PodTemplate toPodTemplate(Metadata metadata, Cursor in) {
        return template.toPodTemplate(metadata, templateMetadata, in);
    }

    Controller toController(Kind kind, Metadata metadata) {
        return new Controller(
                kind.apiName(),
                metadata.namespace,
                metadata.name,
                replicas,
                template.nodeName,
                Controller.UNLIMITED,
                metadata.controller != null
                                && metadata.controller.builtIn()
                                && metadata.controller.kind().equals(Kind.DEPLOYMENT.apiName())
                        ? metadata.controller.name()
                        : null);
    }

    /** The Deployment, or null unless it has opted in to surges. */
    @Nullable
    Deployment toDeployment(Metadata metadata, Status status) {
        String optIn = templateMetadata.annotations.with(metadata.annotations).get(Annotations.SURGE);
        return optIn == null || optIn.equalsIgnoreCase("false")
                ? null
                : new Deployment(
                        metadata.namespace,
                        metadata.name,
                        metadata.generation,
                        optIn,
                        replicas,
                        strategy.toStrategy(),
                        new Deployment.Rollout(
                                status.observedGeneration >= metadata.generation,
                                status.replicas,
                                status.updatedReplicas,
                                status.availableReplicas),
                        templateMetadata.annotations.get(Annotations.SURGED_FROM));
    }

    Controller toJob(Metadata metadata, Status status) {
        int evictionsLeft = switch (actionsOnEviction.isEmpty() ? "Count" : actionsOnEviction.get(0)) {
            case "FailJob", "FailIndex" -> 0;
            case "Ignore" -> Controller.UNLIMITED;
            default ->
                backoffLimitPerIndex < 0
                        ? Math.max(0, backoffLimit - status.failed)
                        : backoffLimitPerIndex == 0 ? 0 : Controller.UNLIMITED;
        };
        return new Controller(
                Kind.JOB.apiName(), metadata.namespace, metadata.name, 0, template.nodeName, evictionsLeft, null);
    }

    boolean isRunningAutoscaler(Metadata metadata) {
        return replicas > 0
                && (metadata.name.equals("cluster-autoscaler")
                        || metadata.name.equals("karpenter")
                        || template.containers.stream().anyMatch(container -> container.isAutoscaler));
    }

    private void readTemplate(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "metadata" -> templateMetadata = new Metadata(in);
                case "spec" -> in.fields().forEach(name -> template.read(name, in));
                default -> {}
            }
        }
    }

    /** The action of a podFailurePolicy rule on eviction, or null if it does not apply. An evicted pod's exit code is
     * uncertain, so an {@code Ignore} rule that depends on it is not trusted. */
    private static @Nullable String actionOnEviction(Cursor in) {
        String action = "";
        boolean certain = false;
        boolean likely = false;
        for (String field : in.fields()) {
            switch (field) {
                case "action" -> action = in.text();
                case "onPodConditions" ->
                    certain = in.list(WorkloadSpec::isDisruption).contains(true);
                case "onExitCodes" -> likely = matchesEvictionExit(in);
                default -> {}
            }
        }
        return certain || (likely && !action.equals("Ignore")) ? action : null;
    }

    private static boolean isDisruption(Cursor in) {
        Labels pattern = in.labels();
        return pattern.has("type", "DisruptionTarget") && !"False".equalsIgnoreCase(pattern.get("status"));
    }

    private static boolean matchesEvictionExit(Cursor in) {
        String operator = "";
        List<String> codes = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "operator" -> operator = in.text();
                case "values" -> codes = in.words();
                default -> {}
            }
        }
        return operator.equals("NotIn")
                ? !codes.containsAll(EVICTION_EXIT_CODES)
                : !Collections.disjoint(codes, EVICTION_EXIT_CODES);
    }
}
