package dev.outrigger.groups.aws;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.group.Hold;
import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.settings.NamedGroup;
import dev.outrigger.engine.state.Digest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** Completes one group's description with the further look-ups that its state calls for. None of them can fail it. */
final class GroupReader {
    private final Selection selection;
    private final AutoScaling autoScaling;
    private final Clients clients;
    private final Launches launches;
    private final Map<String, String> templateVersions = new ConcurrentHashMap<>();

    GroupReader(Selection selection, AutoScaling autoScaling, Clients clients) {
        this.selection = selection;
        this.autoScaling = autoScaling;
        this.clients = clients;
        this.launches = new Launches(autoScaling, clients);
    }

    NodeGroup read(AutoScalingGroup group, boolean predict, Consumer<String> allNotices, Deadline deadline) {
        String name = group.autoScalingGroupName();
        Consumer<String> notices = notice -> allNotices.accept("node group " + name + ": " + notice);
        Tags tags = Tags.of(group);
        List<Instance> instances = Instances.of(group);
        long filled = instances.stream().filter(Instance::countsTowardsTarget).count();
        NodeGroup.Builder result = bounded(group, notices)
                .instances(instances)
                .zones(group.availabilityZones().stream().sorted().toList());
        List<Hold> holds = Holds.of(group);

        if (filled < group.desiredCapacity()) {
            attempt(
                    () -> result.launchFailure(
                            autoScaling.launchFailure(name, deadline).orElse(null)),
                    failure -> notices.accept("cannot tell whether launches are failing: " + failure.getMessage()));
        }
        if (!instances.isEmpty()) {
            attempt(
                    () -> autoScaling
                            .activeRefresh(name, deadline)
                            .map(Holds::during)
                            .ifPresent(holds::add),
                    failure -> holds.add(Holds.inDoubt(failure)));
        }

        ManagedGroup managed = null;
        String unpredictable = null;
        try {
            managed = ManagedGroup.behind(tags, clients, deadline).orElse(null);
            Optional.ofNullable(managed).flatMap(Holds::of).ifPresent(holds::add);
        } catch (BadInputException | ServiceException failure) {
            holds.add(Holds.inDoubt(failure));
            // Without its taints, a prediction could buy nodes that no pending pod tolerates.
            unpredictable = failure.getMessage();
        }
        String launchVersion = Launches.versionInUse(group);
        if (predict && unpredictable == null) {
            try {
                Launches.Resolved resolved = launches.resolve(group, deadline);
                launchVersion = resolved.version();
                result.template(new Prediction(group, managed, clients.region(), notices).of(resolved.launches()));
            } catch (BadInputException | ServiceException failure) {
                unpredictable = failure.getMessage();
            }
        }
        if (predict && unpredictable != null) {
            notices.accept("cannot predict its node: " + unpredictable);
        }
        String version = templateVersion(group, launchVersion, managed);
        // A failed look-up must not pass for a change, which would make the engine forget the group's node.
        if (unpredictable == null && (predict || filled > 0)) {
            templateVersions.put(name, version);
        }
        return result.holds(holds)
                .options((managed == null ? Labels.NONE : new Tags(managed.tags()).options()).with(tags.options()))
                .templateVersion(templateVersions.getOrDefault(name, version))
                .build();
    }

    private static String templateVersion(
            AutoScalingGroup group, String launchVersion, @Nullable ManagedGroup managed) {
        return Digest.of(String.join(
                "\n",
                Launches.describe(group),
                launchVersion,
                Tags.of(group).describeNode(),
                new TreeSet<>(group.availabilityZones()).toString(),
                managed == null ? "" : managed.describeNode()));
    }

    private NodeGroup.Builder bounded(AutoScalingGroup group, Consumer<String> notices) {
        int least = group.minSize();
        int most = group.maxSize();
        NamedGroup given =
                selection.named().getOrDefault(group.autoScalingGroupName(), new NamedGroup(least, most, ""));
        int min = Math.max(least, Math.min(most, given.min()));
        int max = Math.max(least, Math.min(most, given.max()));
        if (min != given.min() || max != given.max()) {
            notices.accept("the Auto Scaling group's own bounds narrow %d:%d to %d:%d"
                    .formatted(given.min(), given.max(), min, max));
        }
        return NodeGroup.builder(group.autoScalingGroupName(), min, max, group.desiredCapacity())
                .cloudBounds(least, most);
    }

    private static void attempt(Runnable lookUp, Consumer<RuntimeException> otherwise) {
        try {
            lookUp.run();
        } catch (BadInputException | ServiceException failure) {
            otherwise.accept(failure);
        }
    }
}
