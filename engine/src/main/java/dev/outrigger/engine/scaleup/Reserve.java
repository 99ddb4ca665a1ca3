package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Prediction;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.plan.Words;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.Headroom;
import dev.outrigger.engine.settings.SavingOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Headroom as demand: pods that do not exist, which get room after all real ones and keep it against removals. */
final class Reserve {
    /** A percentage is kept in pieces of about this share of a node, so that it can use the gaps between pods. */
    private static final double PIECE = 0.05;

    private Reserve() {}

    static List<Batch> of(Fleet fleet, Room room) {
        List<Batch> batches = new ArrayList<>();
        for (Headroom headroom : fleet.settings().get(SavingOptions.HEADROOM)) {
            for (String name : headroom.groups()) {
                Group group = fleet.group(name);
                Prediction prediction = group == null ? null : group.prediction();
                if (group == null || prediction == null || group.bounds().isAsleep()) {
                    continue;
                }
                Resources total = share(group, headroom.percent() / 100);
                Resources node = prediction.template().allocatable();
                int count = headroom.pods() > 0
                        ? headroom.pods()
                        : (int) Math.ceil(Math.max(
                                        (double) total.cpu() / Math.max(1, node.cpu()),
                                        (double) total.memory() / Math.max(1, node.memory()))
                                / PIECE);
                if (count > 0) {
                    batches.add(batch(
                            group,
                            count,
                            headroom.pods() > 0
                                    ? headroom.requests()
                                    : Resources.of(total.cpu() / count, total.memory() / count),
                            prediction,
                            fleet,
                            room));
                }
            }
        }
        return batches;
    }

    /** What the group keeps, and how many pieces of it have no place. */
    static List<Reason> describe(Group group, int missing) {
        List<Reason> reasons = new ArrayList<>();
        Prediction prediction = group.prediction();
        for (Headroom headroom : group.settings().get(SavingOptions.HEADROOM)) {
            if (!headroom.groups().contains(group.name()) || group.bounds().isAsleep() || prediction == null) {
                continue;
            }
            String amount = headroom.pods() > 0
                    ? Words.count(headroom.pods(), "pod") + " of " + headroom.requests()
                    : share(group, headroom.percent() / 100) + ", which is "
                            + BigDecimal.valueOf(headroom.percent())
                                    .stripTrailingZeros()
                                    .toPlainString() + "% of its requests";
            reasons.add(ReasonCode.HEADROOM.about(
                    group.name(), "group " + group.name() + " is to keep room for " + amount));
            Resources node = prediction.template().allocatable();
            if (headroom.requests().asMap().entrySet().stream()
                    .anyMatch(request -> request.getValue() > node.get(request.getKey()))) {
                reasons.add(ReasonCode.HEADROOM_SHORT
                        .about(
                                group.name(),
                                "such a pod does not fit a new node of group " + group.name() + ", which has " + node)
                        .withFix("Mend the requests under headroom."));
            }
        }
        if (missing > 0) {
            reasons.add(ReasonCode.HEADROOM_SHORT.about(
                    group.name(),
                    "group " + group.name() + " has no room for " + Words.count(missing, "pod") + " of its headroom"));
        }
        return reasons;
    }

    private static Resources share(Group group, double share) {
        Resources requested = group.members().stream()
                .flatMap(member -> member.pods().stream())
                .filter(pod -> !pod.endsWithNode() && !pod.isTerminating())
                .map(pod -> pod.shape().requests())
                .reduce(Resources.NONE, Resources::plus);
        return Resources.of((long) (requested.cpu() * share), (long) (requested.memory() * share));
    }

    private static Batch batch(
            Group group, int count, Resources requests, Prediction prediction, Fleet fleet, Room room) {
        PodShape shape = PodShape.builder()
                .requests(requests)
                .priority(fleet.settings().get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF))
                .tolerations(prediction.template().taints().stream()
                        .map(taint -> Toleration.exists(taint.key()))
                        .toList())
                .build();
        Tenant first =
                room.tenantWithin(group.name(), Pod.imagined("headroom", group.name(), Labels.NONE, shape, null));
        Batch batch = new Batch();
        IntStream.range(0, count).forEach(unused -> batch.add(first.twin()));
        return batch;
    }
}
