package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.WellKnownTaints;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The topology domains that a spread constraint weighs: those with a host that its node inclusion policies admit. */
final class Domains {
    /**
     * Which hosts count.
     *
     * @param allKeys a host must have the key of every constraint of the pod
     * @param affinity absent under {@code nodeAffinityPolicy: Ignore}
     * @param taints absent under {@code nodeTaintsPolicy: Ignore}
     */
    record Scope(
            String topologyKey,
            List<String> allKeys,
            @Nullable NodeAffinityRule affinity,
            @Nullable TaintRule taints) {}

    private final Scope scope;
    private final Map<String, Integer> hostsByDomain = new HashMap<>();
    private final BitSet includedKinds = new BitSet();
    private final BitSet judgedKinds = new BitSet();
    private int changes;

    Domains(Scope scope) {
        this.scope = scope;
    }

    boolean includes(Host host) {
        if (!judgedKinds.get(host.kind)) {
            judgedKinds.set(host.kind);
            includedKinds.set(
                    host.kind,
                    scope.allKeys().stream().allMatch(key -> host.domain(key) != null)
                            && (scope.affinity() == null || scope.affinity().matches(host.spec()))
                            && (scope.taints() == null || scope.taints().toleratesTaintsOf(host.spec())));
        }
        return includedKinds.get(host.kind)
                && !(host.leaving && scope.taints() != null && scope.taints().isRepelledBy(WellKnownTaints.LEAVING));
    }

    boolean honorsTaints() {
        return scope.taints() != null;
    }

    void book(Host host, int change) {
        if (includes(host)) {
            int before = size();
            hostsByDomain.merge(
                    host.domain(scope.topologyKey()), change, (hosts, more) -> hosts + more == 0 ? null : hosts + more);
            changes += size() == before ? 0 : 1;
        }
    }

    int size() {
        return hostsByDomain.size();
    }

    int version() {
        return changes;
    }
}
