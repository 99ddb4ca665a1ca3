package dev.outrigger.cli;

import dev.outrigger.simulator.Demo;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Runs the real scan on a simulated cluster and cloud. Needs no account.",
        footer = "  outrigger demo")
final class DemoCommand extends Subcommand {
    @Override
    int run(Console console) {
        Demo.run(console.out());
        return DONE;
    }
}
