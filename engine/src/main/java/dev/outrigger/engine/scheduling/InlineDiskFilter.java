package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.InlineDisk;
import java.util.List;

/** No two pods on a node use the same inline disk, unless both only read. */
record InlineDiskFilter(List<InlineDisk> wanted) implements Filter {
    @Override
    public boolean allows(PodInfo pod, NodeInfo node) {
        return node.pods().stream()
                .flatMap(other -> other.pod().shape().inlineDisks().stream())
                .noneMatch(used -> wanted.stream().anyMatch(used::conflictsWith));
    }

    @Override
    public String summary() {
        return "another pod uses its inline disk";
    }
}
