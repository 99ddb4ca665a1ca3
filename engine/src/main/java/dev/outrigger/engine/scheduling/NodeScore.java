package dev.outrigger.engine.scheduling;

import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.Preferences;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.model.WellKnownTaints;
import java.util.List;
import java.util.stream.Stream;

/** How well a node meets a pod's preferred node affinity and avoids {@code PreferNoSchedule} taints. Higher is better. */
record NodeScore(List<Preferences.Weighted> terms, List<Toleration> tolerations) {
    /** The scheduler weighs taints above affinity, so one taint counts for more than any terms. */
    private static final int TAINT_PENALTY = 100_000;

    int of(NodeSpec node) {
        int score = 0;
        for (Preferences.Weighted preferred : terms) {
            score += node.certainlyMatches(preferred.term()) ? preferred.weight() : 0;
        }
        for (Taint taint : node.taints()) {
            score -= isAvoided(taint) && tolerations.stream().noneMatch(toleration -> toleration.tolerates(taint))
                    ? TAINT_PENALTY
                    : 0;
        }
        return score;
    }

    /** Outrigger's own taint comes and goes with its plans, and says nothing about the node. */
    static boolean isAvoided(Taint taint) {
        return !taint.blocksScheduling() && !taint.key().equals(WellKnownTaints.DELETION_CANDIDATE);
    }

    Stream<String> labels() {
        return terms.stream()
                .flatMap(preferred -> preferred.term().terms().stream())
                .flatMap(term -> term.expressions().stream())
                .map(Requirement::key);
    }
}
