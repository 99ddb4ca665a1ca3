package dev.outrigger.cli;

import dev.outrigger.cli.cloud.ManagedCluster;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.runtime.StaticGroups;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a plan with no configured provider: those of the kubeconfig's cloud, or, if they cannot be read, groups
 * inferred from node labels.
 */
final class DetectedGroups implements NodeGroups, AutoCloseable {
    private static final String ONLY_LISTED = "groups that were found from the kubeconfig are only listed and priced";

    private final ManagedCluster cluster;
    private final Settings settings;
    private ManagedCluster.@Nullable Groups found;

    DetectedGroups(ManagedCluster cluster, Settings settings) {
        this.cluster = cluster;
        this.settings = settings;
    }

    /** A sentence on where the listed groups came from. Empty if they were inferred from labels. */
    Optional<String> origin() {
        return Optional.ofNullable(found)
                .map(groups -> "no provider is configured, so the node groups of " + cluster.description()
                        + " were read " + groups.how());
    }

    @Override
    public GroupListing list(List<Node> nodes, Deadline deadline) {
        try {
            found = cluster.read(settings, nodes, deadline);
            return found.listing();
        } catch (BadInputException | ServiceException lack) {
            String cause = String.valueOf(lack.getMessage()).replaceAll("\\s+", " ");
            return StaticGroups.inferred(
                    nodes,
                    "the node groups of " + cluster.description() + " are unknown (" + cause + ")",
                    cluster.provider());
        }
    }

    @Override
    public Quote price(NodeGroup group, Deadline deadline) {
        if (found == null) {
            throw new Quote.NotOffered();
        }
        return found.prices().apply(group, deadline);
    }

    @Override
    public void close() {
        if (found != null) {
            found.release().run();
        }
    }

    @Override
    public NodeGroup read(String group, Deadline deadline) {
        throw new ServiceException(ONLY_LISTED);
    }

    @Override
    public Outcome resize(NodeGroup group, int target, Deadline deadline) {
        return new Outcome.Refused(ONLY_LISTED, false);
    }

    @Override
    public Outcome terminate(NodeGroup group, Instance instance, Deadline deadline) {
        return new Outcome.Refused(ONLY_LISTED, false);
    }
}
