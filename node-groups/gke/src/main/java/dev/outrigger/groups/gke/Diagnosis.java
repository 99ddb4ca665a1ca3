package dev.outrigger.groups.gke;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Hold;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The checks of {@code doctor}: signs in, tests the IAM permissions, lists the groups and prices them. */
record Diagnosis(NodeGroups groups, GoogleClient google, GroupSelector selector, GroupPrices prices, boolean acting) {
    private static final String DISCOVERY = "node group discovery";
    private static final List<String> READ_PERMISSIONS = List.of(
            "container.clusters.get", InstanceGroups.GET, "compute.instanceTemplates.get", "compute.machineTypes.get");
    private static final List<String> WRITE_PERMISSIONS = List.of(InstanceGroups.UPDATE, Operations.GET);

    List<Check> run(Deadline deadline) {
        List<Check> checks = runChecks("Google sign-in", "Set up the credential as docs/gke.md describes.", () -> {
            google.token(deadline);
            return List.of(Check.passed("Google sign-in", "got an access token"));
        });
        if (!checks.get(0).passed()) {
            return checks;
        }
        return Stream.of(
                        checks,
                        runChecks(
                                "Google permissions",
                                "Enable the Cloud Resource Manager API, which only this check needs.",
                                () -> permissions(deadline)),
                        runChecks(
                                DISCOVERY,
                                "Check clusterName, and the network path to Google's APIs.",
                                () -> discovery(deadline)),
                        prices.check(deadline))
                .flatMap(List::stream)
                .toList();
    }

    private List<Check> permissions(Deadline deadline) {
        List<String> needed = acting
                ? Stream.concat(READ_PERMISSIONS.stream(), WRITE_PERMISSIONS.stream())
                        .toList()
                : READ_PERMISSIONS;
        List<?> granted = google.grantedPermissions(selector.project(), needed, deadline);
        return needed.stream()
                .map(permission -> granted.contains(permission)
                        ? Check.passed(permission, "allowed")
                        : Check.failed(
                                permission,
                                WRITE_PERMISSIONS.contains(permission) ? "missing; only act mode needs it" : "missing",
                                "Grant a role with " + permission + " on project " + selector.project() + "."))
                .toList();
    }

    private List<Check> discovery(Deadline deadline) {
        GroupListing listing = groups.list(List.of(), deadline);
        List<Check> checks = new ArrayList<>();
        Stream.concat(listing.unreadable().values().stream(), listing.notices().stream())
                .forEach(problem -> checks.add(Check.failed(
                        DISCOVERY, problem, "Compare the settings with gcloud container node-pools describe POOL.")));
        for (NodeGroup group : listing.groups()) {
            String name = "node group " + group.name();
            checks.add(group.holds().stream()
                    .filter(hold -> hold.scope() == Hold.Scope.ADVICE_ONLY)
                    .map(hold -> Check.failed(name, hold.message(), hold.fix()))
                    .findFirst()
                    .orElse(Check.passed(
                            name, "size " + group.target() + ", bounds " + group.min() + " to " + group.max())));
        }
        return checks;
    }

    private static List<Check> runChecks(String name, String remedy, Supplier<List<Check>> checks) {
        try {
            return checks.get();
        } catch (BadInputException | ServiceException failure) {
            return List.of(Check.failed(name, String.valueOf(failure.getMessage()), remedy));
        }
    }
}
