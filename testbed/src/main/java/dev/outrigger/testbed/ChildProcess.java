package dev.outrigger.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A program that a test started. Its output goes to a file, and it is killed on close or when the JVM exits. */
public final class ChildProcess implements AutoCloseable {
    private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();
    private static final int TAIL_CHARACTERS = 4000;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(ChildProcess::close)));
    }

    private final String name;
    private final Process process;
    private final Path log;

    private ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public static ChildProcess start(Path program, String... arguments) {
        return start(command(program, List.of(arguments)));
    }

    /**
     * Both output streams go to a log under {@code target/child-logs}, unless standard output is already redirected.
     */
    public static ChildProcess start(ProcessBuilder command) {
        String name = Path.of(command.command().get(0)).getFileName().toString();
        try {
            Path log =
                    Files.createTempFile(Files.createDirectories(Path.of("target", "child-logs")), name + "-", ".log");
            command.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
            if (command.redirectOutput().equals(ProcessBuilder.Redirect.PIPE)) {
                command.redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
            }
            ChildProcess child = new ChildProcess(name, command.start(), log);
            RUNNING.add(child);
            child.process.getOutputStream().close();
            return child;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Builds a command, for callers that also set the environment or the working directory. */
    public static ProcessBuilder command(Path program, List<String> arguments) {
        return new ProcessBuilder(
                Stream.concat(Stream.of(program.toString()), arguments.stream()).toList());
    }

    /** Waits until it listens on this loopback port. */
    public ChildProcess awaitPort(int port) {
        return await("it listens", () -> Loopback.accepts(port));
    }

    /** Waits for a condition. Fails with the tail of the log if the program exits first or the wait times out. */
    public ChildProcess await(String what, BooleanSupplier condition) {
        try {
            Poll.until(what, () -> {
                boolean wasAlive = isAlive();
                boolean met = condition.getAsBoolean();
                if (!met && !wasAlive) {
                    throw new AssertionError("It exited with " + process.exitValue() + " before " + what);
                }
                return met;
            });
            return this;
        } catch (AssertionError failure) {
            close();
            String output = output();
            String tail = output.substring(Math.max(0, output.length() - TAIL_CHARACTERS));
            throw new AssertionError(name + ": " + failure.getMessage() + "\n" + tail, failure);
        }
    }

    /** Waits for the program to exit, and returns its exit code. */
    public int awaitExit() {
        await("it exits", () -> !isAlive());
        return process.exitValue();
    }

    /** Sends SIGTERM, and returns the exit code. */
    public int stop() {
        process.destroy();
        return awaitExit();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** The program's output so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Sends SIGKILL to the program and its descendants, and waits until it has exited. */
    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        RUNNING.remove(this);
    }
}
