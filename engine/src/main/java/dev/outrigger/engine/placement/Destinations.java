package dev.outrigger.engine.placement;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The hosts that can take a pod now, best first. It remembers which hosts turned each kind of pod away for good, so
 * that a search seldom visits a host twice. That is sound because room on a staying host only ever shrinks.
 */
public final class Destinations {
    private record Kind(NodeFilter filter, ResourceRule resources) {}

    private final Room room;
    private final List<Host> hosts = new ArrayList<>();
    private final BitSet staying = new BitSet();
    private final Map<NodeFilter, BitSet> admitted = new HashMap<>();
    private final Map<Kind, BitSet> roomy = new HashMap<>();

    Destinations(Room room) {
        this.room = room;
    }

    /** All hosts must be added before the first search. */
    public void add(Host host) {
        host.destination = hosts.size();
        hosts.add(host);
        follow(host);
    }

    void follow(Host host) {
        if (host.destination >= 0) {
            staying.set(host.destination, !host.leaving);
        }
    }

    /** Places the tenant on the first host that it fits, if there is one. */
    public boolean place(Tenant tenant) {
        BitSet candidates = roomy(tenant);
        for (int index = nextStaying(candidates, 0); index >= 0; index = nextStaying(candidates, index + 1)) {
            Host host = hosts.get(index);
            if (!tenant.needs().resources.allows(tenant, host)) {
                // What an open trial has filled may become free again.
                if (room.journal().current() == 0
                        || host.lastTrial != room.journal().current()) {
                    candidates.clear(index);
                }
            } else if (room.refusingRule(tenant, host) == null) {
                room.place(tenant, host);
                return true;
            }
        }
        return false;
    }

    /** To be called after pods were lifted from staying hosts for good. */
    public void forgetFullHosts() {
        roomy.clear();
    }

    /** How many hosts its selectors and tolerations leave it. */
    public int choices(Tenant tenant) {
        return admitted(tenant).cardinality();
    }

    /** Why a tenant that {@link #place} has just failed to place fits nowhere, cause by cause, with one example. */
    public String whyNowhere(Tenant tenant) {
        Map<String, Integer> causes = new LinkedHashMap<>();
        BitSet allowed = stayingOf(admitted(tenant));
        BitSet candidates = stayingOf(roomy(tenant));
        causes.put(
                "its node selector, affinity or tolerations rule it out",
                staying.cardinality() - allowed.cardinality());
        causes.put(tenant.needs().resources.summary(), allowed.cardinality() - candidates.cardinality());
        candidates.stream().mapToObj(hosts::get).forEach(host -> {
            Rule refusing = room.refusingRule(tenant, host);
            causes.merge((refusing == null ? tenant.needs().resources : refusing).summary(), 1, Integer::sum);
        });
        causes.values().removeIf(count -> count == 0);
        if (staying.isEmpty()) {
            return "no other ready node stays";
        }
        Host example = hosts.get((allowed.isEmpty() ? staying : allowed).nextSetBit(0));
        String detail = "on " + example.name() + " " + String.join(", and ", room.objections(tenant, example));
        return staying.cardinality() == 1
                ? detail
                : causes.entrySet().stream()
                        .map(cause -> "on " + cause.getValue() + (cause.getValue() == 1 ? " node " : " nodes ")
                                + cause.getKey())
                        .collect(Collectors.joining("; ", "", " (" + detail + ")"));
    }

    private int nextStaying(BitSet candidates, int from) {
        int index = candidates.nextSetBit(from);
        while (index >= 0 && !staying.get(index)) {
            int next = staying.nextSetBit(index);
            index = next < 0 ? -1 : candidates.nextSetBit(next);
        }
        return index;
    }

    private BitSet stayingOf(BitSet some) {
        BitSet both = (BitSet) some.clone();
        both.and(staying);
        return both;
    }

    private BitSet roomy(Tenant tenant) {
        return roomy.computeIfAbsent(new Kind(tenant.needs().filter, tenant.needs().resources), unused ->
                (BitSet) admitted(tenant).clone());
    }

    private BitSet admitted(Tenant tenant) {
        return admitted.computeIfAbsent(tenant.needs().filter, filter -> {
            BitSet passed = new BitSet(hosts.size());
            for (int index = 0; index < hosts.size(); index++) {
                passed.set(index, filter.admits(tenant, hosts.get(index)));
            }
            return passed;
        });
    }
}
