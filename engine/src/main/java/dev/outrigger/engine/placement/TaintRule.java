package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.model.WellKnownTaints;
import java.util.List;
import java.util.stream.Collectors;

/** Taints, and the cordon, which a pod may tolerate as if it were one. */
record TaintRule(List<Toleration> tolerations) implements Rule {
    private static final Taint CORDON = Taint.of(WellKnownTaints.UNSCHEDULABLE, "", Taint.NO_SCHEDULE);

    boolean isRepelledBy(Taint taint) {
        return taint.repels() && tolerations.stream().noneMatch(toleration -> toleration.tolerates(taint));
    }

    boolean toleratesTaintsOf(HostSpec spec) {
        return spec.taints().isEmpty() || spec.taints().stream().noneMatch(this::isRepelledBy);
    }

    @Override
    public boolean allows(Tenant tenant, Host host) {
        return toleratesTaintsOf(host.spec()) && !(host.spec().cordoned() && isRepelledBy(CORDON));
    }

    @Override
    public String summary() {
        return "it does not tolerate a taint or a cordon";
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        String taints = host.spec().taints().stream()
                .filter(this::isRepelledBy)
                .map(Taint::toString)
                .collect(Collectors.joining(", "));
        return taints.isEmpty() ? "the node is cordoned" : "it does not tolerate the taint " + taints;
    }
}
