package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.HostPort;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** No two pods on a node share a host port. */
record HostPortRule(List<HostPort> wanted) implements Rule {
    @Override
    public boolean allows(Tenant tenant, Host host) {
        return host.ports.isEmpty() || taken(host).findAny().isEmpty();
    }

    @Override
    public void book(Tenant tenant, Host host, int change) {
        if (change > 0) {
            host.ports.addAll(wanted);
        } else {
            wanted.forEach(host.ports::remove);
        }
    }

    @Override
    public String summary() {
        return "a host port is taken";
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        return taken(host)
                .map(port -> port.protocol() + " " + port.port())
                .collect(Collectors.joining(", ", "host port ", " is taken"));
    }

    private Stream<HostPort> taken(Host host) {
        return wanted.stream().filter(port -> host.ports.stream().anyMatch(port::conflictsWith));
    }
}
