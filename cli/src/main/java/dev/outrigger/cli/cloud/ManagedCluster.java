package dev.outrigger.cli.cloud;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.kubernetes.access.ClientConfig;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An EKS, OKE or GKE cluster, recognized by what the cloud's own tools write into a kubeconfig. */
public sealed interface ManagedCluster permits EksCluster, OkeCluster, GkeCluster {
    /**
     * The cluster's node groups, of which there is at least one.
     *
     * @param how completes "the node groups were read ...", as in {@code with profile prod}
     * @param prices looks up a listed group's price, as the identity that listed it
     * @param release closes the cloud's clients
     */
    record Groups(GroupListing listing, String how, BiFunction<NodeGroup, Deadline, Quote> prices, Runnable release) {
        public Groups {
            if (listing.groups().isEmpty()) {
                throw new BadInputException(
                        Stream.concat(listing.unreadable().values().stream(), listing.notices().stream())
                                .findFirst()
                                .orElse("it has none"));
            }
        }

        /** Releases the clients at once if the listing fails or is empty, since no caller then gets to. */
        static Groups of(
                Supplier<GroupListing> listing,
                String how,
                BiFunction<NodeGroup, Deadline, Quote> prices,
                Runnable release) {
            try {
                return new Groups(listing.get(), how, prices, release);
            } catch (RuntimeException failure) {
                release.run();
                throw failure;
            }
        }
    }

    static Optional<ManagedCluster> of(ClientConfig kubeconfig) {
        return EksCluster.of(kubeconfig.context())
                .or(() -> OkeCluster.of(kubeconfig.context()))
                .or(() -> GkeCluster.of(kubeconfig));
    }

    ProviderName provider();

    /** As in {@code EKS cluster prod in eu-west-1}. */
    String description();

    /**
     * Signs in as the kubeconfig does, and lists the groups. Throws, with what is lacking, if it finds none with bounds.
     *
     * @param configured the user's settings, which say how long a price is worth waiting for
     */
    Groups read(Settings configured, List<Node> nodes, Deadline deadline);
}
