package dev.outrigger.cli;

import dev.outrigger.cli.fix.FixManifests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "fix",
        description = {
            "Prints Kubernetes manifests that would unblock scale-down. Applies nothing.",
            "Comments give each one's risk, how many nodes they free, and what you must decide yourself."
        },
        footer = {"  outrigger fix > budgets.yaml", "  kubectl apply -f budgets.yaml"})
final class FixCommand extends Subcommand {
    @Mixin
    Planner planner = new Planner();

    @Override
    int run(Console console) {
        Planner.Planned planned = planner.plan(console);
        console.notice(FixManifests.print(console.out(), planned.scan().report(), planned::replan));
        return DONE;
    }
}
