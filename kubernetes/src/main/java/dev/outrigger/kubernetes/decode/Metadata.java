package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Owner;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The metadata of an object, a list or a pod template. */
final class Metadata {
    private static final Set<String> BUILT_IN_GROUPS = Set.of("", "apps", "batch");

    String name = "";
    String namespace = "default";
    String resourceVersion = "";
    String continueToken = "";
    long generation;
    Instant created = Instant.EPOCH;

    @Nullable
    Instant deleted;

    Labels labels = Labels.NONE;
    Labels annotations = Labels.NONE;

    @Nullable
    Owner controller;

    boolean mirror;
    boolean provisioned;
    String templateGeneration = "";

    @Nullable
    String selectedNode;

    @Nullable
    String legacyStorageClass;

    private String uid = "";
    private @Nullable String deletionCost;
    private @Nullable String ourDeletionCost;

    Metadata() {}

    Metadata(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.text();
                case "namespace" -> namespace = Objects.requireNonNullElse(in.wordOrNull(), namespace);
                case "uid" -> uid = in.text();
                case "resourceVersion" -> resourceVersion = in.peek();
                case "continue" -> continueToken = in.peek();
                case "generation" -> generation = in.number(0);
                case "creationTimestamp" -> created = Objects.requireNonNullElse(in.time(), created);
                case "deletionTimestamp" -> deleted = in.time();
                case "labels" -> labels = in.labels();
                case "annotations" -> readAnnotations(in);
                case "ownerReferences" -> in.forEach(() -> readOwner(in));
                default -> {}
            }
        }
    }

    String key() {
        return namespace + "/" + name;
    }

    /** Timers are stored by UID, so an object in a hand-written snapshot is given one if it has none. */
    String uid() {
        return uid.isEmpty() ? key() : uid;
    }

    @Nullable
    DeletionCost deletionCost() {
        return DeletionCostText.parse(deletionCost, ourDeletionCost);
    }

    private void readAnnotations(Cursor in) {
        Map<String, String> kept = new HashMap<>();
        for (String key : in.fields()) {
            switch (key) {
                case "kubernetes.io/config.mirror" -> {
                    in.text();
                    mirror = true;
                }
                case "pv.kubernetes.io/provisioned-by" ->
                    provisioned = !in.text().isEmpty();
                case "deprecated.daemonset.template.generation" -> templateGeneration = in.text();
                case "volume.kubernetes.io/selected-node" -> selectedNode = in.wordOrNull();
                case "volume.beta.kubernetes.io/storage-class" -> legacyStorageClass = in.word();
                case Annotations.DELETION_COST -> deletionCost = in.text();
                case Annotations.OUR_DELETION_COST -> ourDeletionCost = in.text();
                default -> {
                    if (Annotations.matters(key)) {
                        kept.put(key, in.text());
                    }
                }
            }
        }
        annotations = kept.isEmpty() ? Labels.NONE : in.intern(Labels.of(kept));
    }

    private void readOwner(Cursor in) {
        String apiVersion = "";
        String kind = "";
        String owner = "";
        boolean controls = false;
        for (String field : in.fields()) {
            switch (field) {
                case "apiVersion" -> apiVersion = in.text();
                case "kind" -> kind = in.word();
                case "name" -> owner = in.text();
                case "controller" -> controls = in.flag();
                default -> {}
            }
        }
        if (controls) {
            controller = in.intern(new Owner(kind, owner, BUILT_IN_GROUPS.contains(Kind.groupOf(apiVersion))));
        }
    }
}
