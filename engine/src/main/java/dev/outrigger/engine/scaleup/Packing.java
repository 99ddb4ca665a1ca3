package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Tenant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The hosts that one way of packing opened, and the pods that it placed, in order. */
record Packing(List<Host> hosts, List<Tenant> placed) {
    static Packing empty() {
        return new Packing(new ArrayList<>(), new ArrayList<>());
    }

    /** It strands no pod that the other placed, and places more or needs fewer hosts. */
    boolean beats(Packing other) {
        return (placed.size() > other.placed.size() || hosts.size() < other.hosts.size())
                && new HashSet<>(placed).containsAll(other.placed);
    }

    /** The resources that its pods ask for. */
    Set<String> resources() {
        Set<String> names = new TreeSet<>();
        placed.stream()
                .map(Tenant::needs)
                .distinct()
                .forEach(needs -> names.addAll(needs.requests().asMap().keySet()));
        return names;
    }

    double requested(String resource) {
        return placed.stream()
                .mapToDouble(tenant -> tenant.needs().requests().get(resource))
                .sum();
    }

    double free(String resource) {
        return hosts.stream().mapToDouble(host -> host.free(resource)).sum();
    }

    /** Whether, by the sums alone, one host fewer could hold the same pods. Only while the packing is in the room. */
    boolean hasHostToSpare() {
        return hosts.size() > 1
                && resources().stream().allMatch(name -> free(name) * hosts.size() >= free(name) + requested(name));
    }
}
