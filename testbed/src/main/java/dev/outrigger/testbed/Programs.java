package dev.outrigger.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the programs that {@code testbed/programs.txt} lists, in the cache that {@code ./check} fills. */
public final class Programs {
    private Programs() {}

    /** The checkout that is being tested. */
    public static Path projectRoot() {
        return Path.of(System.getProperty("outrigger.root"));
    }

    /** A program in one folder of the list, such as {@code installed("aws", "moto_server")}. */
    public static Path installed(String folder, String name) {
        Path program = cache().resolve(folder).resolve("bin").resolve(name);
        if (!Files.isExecutable(program)) {
            throw missing(name + " (" + folder + " in testbed/programs.txt)");
        }
        return program;
    }

    /** Finds the first of these names on the PATH, for programs that conda-forge lacks. */
    public static Path onPath(String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> missing(names[0] + " (on the PATH)"));
    }

    /** The launcher of the JVM that runs the tests. */
    public static Path java() {
        return Path.of(System.getProperty("java.home"), "bin", "java");
    }

    private static Path cache() {
        Map<String, String> environment = System.getenv();
        String caches = environment.getOrDefault("XDG_CACHE_HOME", environment.get("HOME") + "/.cache");
        return Path.of(environment.getOrDefault("OUTRIGGER_PROGRAMS", caches + "/outrigger/programs"));
    }

    private static IllegalStateException missing(String program) {
        return new IllegalStateException(program + " is not installed; testbed/install-programs installs it");
    }
}
