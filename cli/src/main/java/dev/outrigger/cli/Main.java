package dev.outrigger.cli;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line's entry point. It turns every failure into one short message and an exit code. */
public final class Main {
    static final int BAD_INPUT = 2;
    static final int OTHER_FAILURE = 1;

    private Main() {}

    public static void main(String[] arguments) {
        // picocli otherwise opens every jar in search of Groovy, and loads converters that no flag uses.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.exit(run(Console.system(), arguments));
    }

    static int run(Console console, String... arguments) {
        try {
            int code = commandLine(console, arguments).execute(arguments);
            return console.out().checkError()
                    ? fail(console, OTHER_FAILURE, "standard output was closed, or its disk is full")
                    : code;
        } catch (RuntimeException | Error failure) {
            return fail(console, failure);
        }
    }

    private static CommandLine commandLine(Console console, String... arguments) {
        CommandLine line = new CommandLine(new Outrigger(console));
        Outrigger.commandsFor(arguments).forEach(line::addSubcommand);
        return line.setOut(console.out())
                .setErr(console.err())
                .setColorScheme(CommandLine.Help.defaultColorScheme(console.colour() ? Ansi.ON : Ansi.OFF))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(24)
                .registerConverter(Instant.class, Values::time)
                .registerConverter(Duration.class, Values::deadline)
                .registerConverter(Values.Moment.class, Values::moment)
                .registerConverter(Output.class, Output::parse)
                .setParameterExceptionHandler((wrong, given) -> misused(console, wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> fail(
                        console, failure instanceof CommandLine.ExecutionException ? failure.getCause() : failure));
    }

    private static int misused(Console console, ParameterException wrong) {
        String advice = wrong instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? "Did you mean " + unmatched.getSuggestions().get(0) + "? "
                : "";
        String command = wrong.getCommandLine().getCommandSpec().qualifiedName();
        return fail(console, BAD_INPUT, wrong.getMessage() + "\n" + advice + "See '" + command + " --help'.");
    }

    private static int fail(Console console, @Nullable Throwable failure) {
        if (failure instanceof BadInputException || failure instanceof InvalidPathException) {
            return fail(console, BAD_INPUT, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof ServiceException) {
            return fail(console, OTHER_FAILURE, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof OutOfMemoryError) {
            long mebibytes = Runtime.getRuntime().maxMemory() >> 20;
            return fail(
                    console,
                    OTHER_FAILURE,
                    "out of memory, with a heap of about " + mebibytes + " MiB. Allow more, as in JAVA_OPTS=-Xmx"
                            + Math.max(512, 2 * mebibytes) + "m");
        }
        if (failure != null && Boolean.getBoolean("outrigger.trace")) {
            failure.printStackTrace(console.err());
        }
        return fail(
                console,
                OTHER_FAILURE,
                "internal error: " + failure
                        + "\nFor a bug report, run it again with JAVA_OPTS=-Doutrigger.trace=true");
    }

    private static int fail(Console console, int code, String message) {
        console.out().flush();
        console.printError("outrigger: " + message);
        return code;
    }
}
