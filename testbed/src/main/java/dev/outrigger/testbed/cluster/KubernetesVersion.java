package dev.outrigger.testbed.cluster;

import dev.outrigger.testbed.Programs;
import java.nio.file.Path;

/** The releases that the tests run on. */
public enum KubernetesVersion {
    NEWEST("kubernetes-1.34"),
    OLDEST("kubernetes-1.21");

    private final String folder;

    KubernetesVersion(String folder) {
        this.folder = folder;
    }

    /** Only {@link #NEWEST} has {@code kubectl} and {@code etcd}. */
    public Path program(String name) {
        return Programs.installed(folder, name);
    }
}
