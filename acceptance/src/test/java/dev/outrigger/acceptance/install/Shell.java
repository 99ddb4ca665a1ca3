package dev.outrigger.acceptance.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A command as a user would type it, with its exit code and its two outputs. */
record Shell(int code, String out, String err) {
    static Shell run(Path folder, Map<String, String> environment, String command) throws IOException {
        Path out = Files.createTempFile(folder, "out", ".txt");
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile());
        shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
        shell.environment()
                .put(
                        "XDG_CACHE_HOME",
                        Path.of("target", "cache").toAbsolutePath().toString());
        shell.environment().putAll(environment);
        try (ChildProcess child = ChildProcess.start(shell)) {
            return new Shell(child.awaitExit(), Files.readString(out), child.output());
        }
    }

    /** Asserts that the command succeeded, and returns its standard output. */
    String output() {
        assertThat(code).as(err).isZero();
        return out;
    }
}
