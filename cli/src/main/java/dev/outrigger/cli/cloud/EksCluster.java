package dev.outrigger.cli.cloud;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.groups.aws.AwsNodeGroups;
import dev.outrigger.kubernetes.access.KubeContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster in a kubeconfig of {@code aws eks update-kubeconfig}, eksctl or aws-iam-authenticator. */
record EksCluster(KubeContext context, Optional<String> name, Optional<String> region) implements ManagedCluster {
    private static final String REGION = "(?<region>[a-z]+(?:-[a-z]+)+-\\d+)";
    private static final Pattern ARN = Pattern.compile("arn:[a-z-]+:eks:" + REGION + ":\\d+:cluster/(?<name>[\\w-]+)");
    private static final Pattern EKSCTL = Pattern.compile("(?:.*@)?(?<name>[\\w-]+)\\." + REGION + "\\.eksctl\\.io");
    private static final Pattern HOST = Pattern.compile(".*\\." + REGION
            + "\\.eks\\.amazonaws\\.com(?:\\.cn)?|.*\\.eks-cluster\\.(?<dualStack>[a-z0-9-]+)\\.api\\.aws");

    static Optional<ManagedCluster> of(KubeContext context) {
        Optional<Matcher> named = context.names().stream()
                .flatMap(name -> List.of(ARN.matcher(name), EKSCTL.matcher(name)).stream())
                .filter(Matcher::matches)
                .findFirst();
        Optional<String> hostRegion = Optional.of(HOST.matcher(context.host()))
                .filter(Matcher::matches)
                .map(host -> host.group(host.group("region") != null ? "region" : "dualStack"));
        boolean awsCli = context.command().containsAll(List.of("eks", "get-token"));
        boolean authenticator = context.runs("aws-iam-authenticator");
        if (named.isEmpty() && hostRegion.isEmpty() && !awsCli && !authenticator) {
            return Optional.empty();
        }
        Optional<String> name = (authenticator ? context.flag("-i", "--cluster-id") : context.flag("--cluster-name"))
                .filter(text -> text.matches("[\\w.-]+"))
                .or(() -> named.map(parts -> parts.group("name")));
        // The plugin's region comes last: it is that of the STS endpoint, which need not be the cluster's.
        Optional<String> region = hostRegion
                .or(() -> named.map(parts -> parts.group("region")))
                .or(() -> context.flag("--region"))
                .or(() -> Optional.ofNullable(context.environment().get("AWS_REGION")))
                .or(() -> Optional.ofNullable(context.environment().get("AWS_DEFAULT_REGION")))
                .filter(text -> text.matches(REGION));
        return Optional.of(new EksCluster(context, name, region));
    }

    @Override
    public ProviderName provider() {
        return ProviderName.AWS;
    }

    @Override
    public String description() {
        return name.map(known -> "EKS cluster " + known).orElse("the EKS cluster")
                + region.map(known -> " in " + known).orElse("");
    }

    @Override
    public Groups read(Settings configured, List<Node> nodes, Deadline deadline) {
        Settings settings = configured.with(
                ProviderOptions.CLUSTER_NAME,
                name.orElseThrow(() -> new BadInputException("the kubeconfig does not name it")));
        Optional<String> profile = context.flag("--profile");
        Map<String, String> variables = new HashMap<>(context.environment());
        profile.ifPresent(known -> variables.put("AWS_PROFILE", known));
        region.ifPresent(known -> variables.put("AWS_REGION", known));
        Groups groups = AwsVariables.during(variables, () -> {
            AwsSignIn user = new AwsSignIn(
                    profile.isPresent() ? AwsCredentialSource.fromProfile() : AwsCredentialSource.first());
            return context.flag("--role-arn", "--role", "-r")
                    .map(role -> readAsRole(role, user, settings, nodes, deadline))
                    .orElseGet(() -> readAs(user, settings, nodes, deadline));
        });
        // The price list's client is built at the first look-up, and must see the same variables.
        return new Groups(
                groups.listing(),
                groups.how(),
                (group, limit) ->
                        AwsVariables.during(variables, () -> groups.prices().apply(group, limit)),
                groups.release());
    }

    /**
     * A kubeconfig's role often has access to the cluster and no IAM permissions. The user's own credentials are then
     * tried, but only in the role's account, since another may have a cluster of the same name.
     */
    private static Groups readAsRole(
            String role, AwsSignIn user, Settings settings, List<Node> nodes, Deadline deadline) {
        try {
            return readAs(user.assuming(role), settings, nodes, deadline);
        } catch (BadInputException refusal) {
            try {
                if (user.account().equals(AwsCredentialSource.accountOf(role))) {
                    return readAs(user, settings, nodes, deadline);
                }
            } catch (BadInputException | ServiceException second) {
                refusal.addSuppressed(second);
            }
            throw refusal;
        }
    }

    private static Groups readAs(AwsSignIn identity, Settings settings, List<Node> nodes, Deadline deadline) {
        AwsNodeGroups groups = identity.nodeGroups(settings);
        return Groups.of(() -> groups.list(nodes, deadline), "with " + identity.name(), groups::price, groups::close);
    }
}
