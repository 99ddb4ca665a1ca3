package dev.outrigger.engine.provisioning;
import java.util.List;
import dev.outrigger.engine.snapshot.PodGroup;

/** A new node, the pending pods that it rejects, and why. */
    record Refusal(ArrivedNode node, List<PodGroup> podGroups, String why) {}
