package dev.outrigger.engine.placement;

import java.util.BitSet;

/** The two rules that look only at a host's spec, with their verdict remembered for each kind of host. */
final class NodeFilter {
    final NodeAffinityRule affinity;
    final TaintRule taints;

    private final BitSet judged = new BitSet(0);
    private final BitSet admitted = new BitSet(0);

    NodeFilter(NodeAffinityRule affinity, TaintRule taints) {
        this.affinity = affinity;
        this.taints = taints;
    }

    boolean admits(Tenant tenant, Host host) {
        if (!judged.get(host.kind)) {
            judged.set(host.kind);
            admitted.set(host.kind, affinity.allows(tenant, host) && taints.allows(tenant, host));
        }
        return admitted.get(host.kind);
    }
}
