package dev.outrigger.engine.execution;

import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.NodeClaim;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.engine.state.PoolMemory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Keeps each pool's {@link NodeClaim} and growth times in step with the orders that a scan places. */
final class Orders {
    /** A scale-up this soon after a removal counts as churn. Each such cycle doubles the wait before the next removal. */
    private static final Duration CYCLE = Duration.ofMinutes(10);

    private static final Duration FIRST_DAMPING = Duration.ofMinutes(20);
    private static final Duration LONGEST_DAMPING = Duration.ofMinutes(80);

    /** A new permission takes some seconds to reach every server of the cloud. */
    private static final Duration FIRST_DENIAL_BACKOFF = Duration.ofSeconds(20);

    /** Limits how far back a claim reaches, so that a pool that keeps growing is reviewed by its latest nodes. */
    private static final Duration LONGEST_ORDER = Duration.ofMinutes(20);

    private static final int MOST_SAMPLED_PODS = 48;

    private final ExecutionContext context;
    private final StateWriter writer;

    Orders(ExecutionContext context) {
        this.context = context;
        writer = context.writer();
    }

    /** Records an order as if it had been placed, because a scan that is killed during the call cannot record it afterwards. */
    void record(String pool, int count, List<PodCount> forPods) {
        Instant now = context.now();
        int expected = expectedNodes(pool);
        writer.editPool(pool, draft -> {
            if (!forPods.isEmpty()
                    && draft.lastRemoval != null
                    && now.isBefore(draft.lastRemoval.plus(CYCLE))
                    && !servesOnlyPodsFromBefore(draft.lastRemoval.minus(CYCLE), pool)
                    && (draft.lastGrowth == null || draft.lastGrowth.isBefore(draft.lastRemoval))) {
                draft.damping =
                        Backoff.after(draft.damping, now, FIRST_DAMPING, LONGEST_DAMPING, "grew right after a removal");
            }
            NodeClaim earlier = draft.claim;
            // Once an earlier order's nodes have arrived, its pod kinds are kept for the review, but with no capacity
            // claimed.
            List<PodCount> pods = Stream.concat(
                            forPods.stream(),
                            earlier == null
                                    ? Stream.of()
                                    : earlier.pods().stream()
                                            .map(sample -> expected > 0 ? sample : new PodCount(sample.kind(), 0)))
                    .distinct()
                    .limit(MOST_SAMPLED_PODS)
                    .toList();
            draft.claim = new NodeClaim(
                    earlier == null ? now : Collections.max(List.of(earlier.since(), now.minus(LONGEST_ORDER))),
                    now,
                    expected + count,
                    pods);
            draft.lastGrowth = now;
            draft.lastGrowthForPods = forPods.isEmpty() ? draft.lastGrowthForPods : now;
        });
    }

    /** Undoes {@link #record} for an order that was never sent, or that the cloud refused. */
    void withdraw(String pool) {
        PoolMemory before = context.plan().state().pool(pool);
        writer.editPool(pool, draft -> {
            draft.lastGrowth = before.lastGrowth();
            draft.lastGrowthForPods = before.lastGrowthForPods();
            draft.claim = before.claim();
            draft.damping = before.damping();
        });
    }

    void backOffAfterDenial(String pool, String message) {
        writer.editPool(
                pool,
                draft -> draft.growthDenial = Backoff.after(
                        draft.growthDenial,
                        context.now(),
                        FIRST_DENIAL_BACKOFF,
                        context.settings().get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION),
                        message));
    }

    /** Pods that were pending long before a removal do not show that it was a mistake. It may have made room for them under a limit. */
    private boolean servesOnlyPodsFromBefore(Instant time, String pool) {
        List<Pod> served = context.plan().pods().stream()
                .filter(pod -> pod.verdict() == PodDecision.Verdict.SCALE_UP && pool.equals(pod.group()))
                .map(PodDecision::pod)
                .toList();
        return !served.isEmpty()
                && served.stream()
                        .allMatch(pod -> !pod.isPlaceholder() && pod.created().isBefore(time));
    }

    private int expectedNodes(String name) {
        return context.plan().groups().stream()
                .filter(group -> group.name().equals(name))
                .mapToInt(GroupStatus::expectedNodes)
                .sum();
    }
}
