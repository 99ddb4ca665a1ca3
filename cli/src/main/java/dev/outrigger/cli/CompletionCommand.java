package dev.outrigger.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Prints a completion script for Bash and Zsh.",
        footer = "  source <(outrigger completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Console console) {
        console.out().print(AutoComplete.bash(parent.spec.name(), parent.spec.commandLine()));
        return DONE;
    }
}
