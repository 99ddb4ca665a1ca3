package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.model.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ledger of which pod is on which host, shared by scale-up and scale-down. Every change can be tried and undone. */
public final class Room {
    /** Undoes a move. It is no lambda because the first-tier compiler allocates those through a slow native call. */
    private record Return(
            Room room, Tenant tenant, @Nullable Host host, boolean planned) implements Runnable {
        @Override
        public void run() {
            room.relocate(tenant, host, planned);
        }
    }

    private final Journal journal = new Journal();
    private final Slots slots = new Slots();
    private final IdentityHashMap<HostSpec, Integer> kinds = new IdentityHashMap<>();
    private final List<Host> hosts = new ArrayList<>();
    private final Relations relations;
    private final Tenants tenants;
    private final Destinations destinations = new Destinations(this);
    private final boolean taintsMoveDomains;

    /** An empty room. {@code expected} are pods beyond the cluster's that may enter it, such as DaemonSets' on new nodes. */
    public Room(Cluster cluster, List<Pod> expected, int expendableBelow) {
        relations = new Relations(cluster.all(Namespace.class));
        Pod previous = null;
        for (List<Pod> pods : List.of(cluster.pods(), expected)) {
            for (Pod pod : pods) {
                if (Relations.hasTerms(pod.shape()) && (previous == null || !Tenants.areReplicas(previous, pod))) {
                    relations.ownRules(pod);
                    previous = pod;
                }
            }
        }
        tenants = new Tenants(relations, new Storage(cluster), slots, expendableBelow);
        taintsMoveDomains = relations.domains().stream().anyMatch(Domains::honorsTaints);
    }

    public Journal journal() {
        return journal;
    }

    /** The hosts that are ready now. */
    public Destinations destinations() {
        return destinations;
    }

    public Tenant tenant(Pod pod) {
        return tenants.of(pod);
    }

    /** A tenant that fits only the hosts of one group. */
    public Tenant tenantWithin(String group, Pod pod) {
        Needs needs = tenant(pod).needs();
        return new Tenant(
                pod, new Needs(needs.filter, needs.resources, List.of(new GroupRule(group)), List.of()), List.of());
    }

    public Host add(String name, @Nullable String group, HostSpec spec) {
        Host host = new Host(name, group, spec, kinds.computeIfAbsent(spec, unused -> kinds.size()), slots);
        hosts.add(host);
        bookDomains(host, 1);
        journal.onUndo(() -> bookDomains(hosts.remove(hosts.size() - 1), -1));
        return host;
    }

    /** All that were added, withdrawn ones included. */
    public List<Host> hosts() {
        return List.copyOf(hosts);
    }

    /** Takes a planned host out again, and leaves its tenants without one. */
    public void withdraw(Host host) {
        host.tenants().forEach(this::lift);
        bookDomains(host, -1);
        journal.onUndo(() -> bookDomains(host, 1));
    }

    /** A leaving host stays in the room, tainted: until it is gone the scheduler counts its domain and its pods. */
    public void setLeaving(Host host, boolean leaving) {
        boolean before = host.leaving;
        retaint(host, leaving);
        journal.onUndo(() -> retaint(host, before));
    }

    public boolean fits(Tenant tenant, Host host) {
        return couldFit(tenant, host) && refusingRule(tenant, host) == null;
    }

    /** Judges labels, taints and resources only. What fails here fails wherever other pods are. */
    public boolean couldFit(Tenant tenant, Host host) {
        return tenant.needs().resources.allows(tenant, host)
                && tenant.needs().filter.admits(tenant, host);
    }

    /** Every reason why the tenant does not fit there. */
    public List<String> objections(Tenant tenant, Host host) {
        return tenant.needs()
                .allRules()
                .filter(rule -> !rule.allows(tenant, host))
                .map(rule -> rule.objection(tenant, host))
                .distinct()
                .toList();
    }

    /** Records where a pod is, or will be whatever the plan says. */
    public void seat(Tenant tenant, Host host) {
        move(tenant, host, false);
    }

    /** Plans a pod onto a host on which it {@link #fits}. */
    public void place(Tenant tenant, Host host) {
        move(tenant, host, true);
    }

    /** Plans a pod onto the first of these hosts that it fits, if there is one. */
    public boolean placeOnAny(Tenant tenant, Collection<Host> hosts) {
        for (Host host : hosts) {
            if (fits(tenant, host)) {
                place(tenant, host);
                return true;
            }
        }
        return false;
    }

    public void lift(Tenant tenant) {
        move(tenant, null, false);
    }

    /** Why an affinity or spread rule no longer allows a placement that the plan made earlier, if one does not. */
    public Optional<String> brokenPromise() {
        for (Conditional rule : relations.conditionals()) {
            if (!rule.promisesHold()) {
                return Optional.of(rule.summary());
            }
        }
        return Optional.empty();
    }

    /** Stops checking the rules that are broken now, so that they are not held against later steps. */
    public void waiveBrokenPromises() {
        relations.conditionals().stream().filter(rule -> !rule.promisesHold()).forEach(Conditional::waive);
    }

    @Nullable
    Rule refusingRule(Tenant tenant, Host host) {
        List<Rule> rules = tenant.needs().rules;
        for (int index = 0; index < rules.size(); index++) {
            if (!rules.get(index).allows(tenant, host)) {
                return rules.get(index);
            }
        }
        return null;
    }

    private void move(Tenant tenant, @Nullable Host to, boolean planned) {
        Host from = tenant.host;
        boolean wasPlanned = tenant.planned;
        relocate(tenant, to, planned);
        if (journal.current() != 0) {
            journal.onUndo(new Return(this, tenant, from, wasPlanned));
        }
    }

    private void relocate(Tenant tenant, @Nullable Host to, boolean planned) {
        if (tenant.host != null) {
            book(tenant, tenant.host, -1);
            tenant.host.leave(tenant);
        }
        tenant.host = to;
        tenant.planned = planned;
        if (to != null) {
            to.enter(tenant);
            to.lastTrial = journal.current();
            book(tenant, to, 1);
        }
    }

    private static void book(Tenant tenant, Host host, int change) {
        Needs needs = tenant.needs();
        needs.resources.book(tenant, host, change);
        for (int index = 0; index < needs.rules.size(); index++) {
            needs.rules.get(index).book(tenant, host, change);
        }
        for (int index = 0; index < needs.memberOf.size(); index++) {
            needs.memberOf.get(index).book(tenant, host, change);
        }
    }

    private void bookDomains(Host host, int change) {
        for (Domains domains : relations.domains()) {
            domains.book(host, change);
        }
    }

    private void retaint(Host host, boolean leaving) {
        bookSpread(host, -1);
        host.leaving = leaving;
        destinations.follow(host);
        bookSpread(host, 1);
    }

    private void bookSpread(Host host, int change) {
        if (taintsMoveDomains) {
            bookDomains(host, change);
            host.tenants().forEach(tenant -> tenant.needs().memberOf.forEach(set -> set.book(tenant, host, change)));
        }
    }
}
