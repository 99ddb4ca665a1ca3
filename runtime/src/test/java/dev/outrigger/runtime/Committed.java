package dev.outrigger.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files that are made from the code. With {@code -Dregenerate}, the test that compares one writes it first. */
public final class Committed {
    private Committed() {}

    public static String text(String path, String fromTheCode) throws IOException {
        Path file = Path.of(System.getProperty("outrigger.root"), path);
        if (System.getProperty("regenerate") != null) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, fromTheCode);
        }
        return Files.readString(file);
    }

    public static String howToRegenerate(Class<?> test) {
        return "mvn -q -Dquick -pl runtime -am test -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate -Dtest="
                + test.getSimpleName();
    }
}
