package dev.outrigger.groups.aws;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.fleet.GroupOptions;
import dev.outrigger.engine.group.NodeTemplate;
import dev.outrigger.engine.group.Quote;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.port.Check;
import dev.outrigger.engine.port.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** Tries every read that a scan might make of these groups, with nothing cached. */
final class Diagnosis {
    private static final String DISCOVERY = "node group discovery";

    private final Selection selection;
    private final AutoScaling autoScaling;
    private final Clients clients;
    private final Deadline deadline;
    private final List<Check> checks = new ArrayList<>();

    Diagnosis(Selection selection, AutoScaling autoScaling, Clients clients, Deadline deadline) {
        this.selection = selection;
        this.autoScaling = autoScaling;
        this.clients = clients;
        this.deadline = deadline;
    }

    List<Check> run(Predicate<String> needsPrice) {
        SortedMap<String, AutoScalingGroup> groups = new TreeMap<>();
        boolean listed = allowed(Api.DESCRIBE_GROUPS, () -> groups.putAll(autoScaling.find(selection, deadline)));
        if (listed) {
            checkDiscovery(groups);
        }
        if (!groups.isEmpty()) {
            allowed(Api.DESCRIBE_ACTIVITIES, () -> autoScaling.launchFailure(groups.firstKey(), deadline));
            allowed(Api.DESCRIBE_REFRESHES, () -> autoScaling.activeRefresh(groups.firstKey(), deadline));
            Launches launches = new Launches(autoScaling, clients);
            groups.forEach((name, group) -> checkPrediction(name, group, launches));
            GroupPrices prices = new GroupPrices(autoScaling, clients);
            groups.values().stream()
                    .filter(group -> needsPrice.test(group.autoScalingGroupName()))
                    .forEach(group -> checkPrice(group, prices));
            checks.add(Check.passed(
                    "rights to act",
                    "not tried, since Auto Scaling has no dry run; acting needs " + Api.SET_DESIRED_CAPACITY.action
                            + " and " + Api.TERMINATE_INSTANCE.action));
        }
        return List.copyOf(checks);
    }

    private void checkDiscovery(SortedMap<String, AutoScalingGroup> groups) {
        String where = "Check that the groups are in this account and in " + clients.region();
        List<Check> failures = new ArrayList<>();
        selection
                .unmatchedSearches(groups.values())
                .forEach(search -> failures.add(
                        Check.failed(DISCOVERY, search, where + ", and give them every one of those tags.")));
        selection.names().stream()
                .filter(name -> !groups.containsKey(name))
                .forEach(name -> failures.add(Check.failed(
                        DISCOVERY,
                        "there is no Auto Scaling group named " + name,
                        where + ". For a managed node group, give the name of its Auto Scaling group.")));
        checks.addAll(
                failures.isEmpty() ? List.of(Check.passed(DISCOVERY, String.join(", ", groups.keySet()))) : failures);
    }

    private void checkPrediction(String name, AutoScalingGroup group, Launches launches) {
        String check = "node group " + name;
        List<String> mistakes = new ArrayList<>();
        attempt(check, () -> {
            ManagedGroup managed =
                    ManagedGroup.behind(Tags.of(group), clients, deadline).orElse(null);
            NodeTemplate node = new Prediction(group, managed, clients.region(), mistakes::add)
                    .of(launches.resolve(group, deadline).launches());
            return "a new node offers " + node.allocatable();
        });
        mistakes.forEach(mistake -> checks.add(Check.failed(check, mistake, "Correct or remove the tag.")));
        Holds.of(group)
                .forEach(hold -> checks.add(Check.failed(
                        check, hold.message(), hold.fix().isEmpty() ? "Wait until it is gone." : hold.fix())));
    }

    private void checkPrice(AutoScalingGroup group, GroupPrices prices) {
        attempt("price of " + group.autoScalingGroupName(), () -> {
            Tags tags = Tags.of(group);
            Labels managedTags = ManagedGroup.behind(tags, clients, deadline)
                    .map(ManagedGroup::tags)
                    .orElse(Labels.NONE);
            if (GroupOptions.namesPrice(new Tags(managedTags.with(tags.all())).options())) {
                return "a tag gives it";
            }
            Quote quote = prices.quote(group, deadline);
            return quote.hourly() + " an hour, " + quote.basis();
        });
    }

    private boolean allowed(Api api, Runnable call) {
        return attempt(api.action, () -> {
            call.run();
            return "allowed in " + clients.region();
        });
    }

    private boolean attempt(String name, Supplier<String> detail) {
        try {
            checks.add(Check.passed(name, detail.get()));
            return true;
        } catch (BadInputException failure) {
            checks.add(
                    Check.failed(
                            name,
                            String.valueOf(failure.getMessage()),
                            "Give Outrigger valid credentials whose IAM policy allows that action (docs/aws-node-groups.md lists them all)."));
        } catch (ServiceException failure) {
            checks.add(
                    Check.failed(
                            name,
                            String.valueOf(failure.getMessage()),
                            "Mend what the message names. From a VPC, Auto Scaling, EC2, EKS and the price list each need NAT or an endpoint."));
        }
        return false;
    }
}
