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
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.Headroom;
import dev.outrigger.engine.settings.SavingOptions;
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
