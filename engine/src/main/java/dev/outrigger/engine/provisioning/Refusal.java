package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.snapshot.PodGroup;
import java.util.List;

/** A new node, the pending pods that it rejects, and why. */
record Refusal(ArrivedNode node, List<PodGroup> podGroups, String why) {}
