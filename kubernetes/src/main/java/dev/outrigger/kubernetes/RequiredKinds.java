package dev.outrigger.kubernetes;

import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.DeviceClass;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.kubernetes.decode.Kind;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tracks which kinds must be read. Storage, device and controller kinds are skipped until a pod refers to them. */
final class RequiredKinds {
    private static final Set<Kind> STORAGE = EnumSet.range(Kind.CLAIM, Kind.STORAGE_CAPACITY);
    private static final Set<Kind> CONTROLLERS = EnumSet.range(Kind.REPLICA_SET, Kind.JOB);

    private static final Set<Kind> DEVICES = EnumSet.range(Kind.DEVICE_CLASS, Kind.RESOURCE_CLAIM_TEMPLATE);

    private final Set<Kind> needed = EnumSet.allOf(Kind.class);

    RequiredKinds() {
        needed.removeAll(STORAGE);
        needed.removeAll(CONTROLLERS);
        needed.removeAll(EnumSet.of(Kind.LIMIT_RANGE, Kind.RUNTIME_CLASS, Kind.POD_TEMPLATE, Kind.POD_GROUP));
        needed.removeAll(DEVICES);
    }

    void see(@Nullable ClusterObject object) {
        if (object instanceof Pod pod) {
            if (!pod.claims().isEmpty()) {
                needed.addAll(STORAGE);
            }
            see(pod.shape());
            Owner owner = pod.controller();
            Kind kind = owner != null && owner.builtIn() ? Kind.of("", owner.kind()) : null;
            if (kind != null) {
                needed.add(kind);
            }
        } else if (object instanceof DaemonSet daemonSet) {
            needed.add(Kind.LIMIT_RANGE);
            if (daemonSet.runtimeClass() != null) {
                needed.add(Kind.RUNTIME_CLASS);
            }
        } else if (object instanceof ProvisioningRequest) {
            needed.add(Kind.POD_TEMPLATE);
        } else if (object instanceof PodTemplate template) {
            see(template.pod());
        } else if (object instanceof DeviceClass) {
            needed.addAll(DEVICES);
        }
    }

    /** An extended resource may be served by devices. Only the classes can tell, and most clusters have none. */
    private void see(PodShape shape) {
        if (!shape.resourceClaims().isEmpty()) {
            needed.addAll(DEVICES);
        }
        if (shape.schedulingGroup() != null) {
            needed.add(Kind.POD_GROUP);
        }
        for (int index = 0; index < shape.requests().size(); index++) {
            if (shape.requests().nameAt(index).indexOf('/') > 0) {
                needed.add(Kind.DEVICE_CLASS);
            }
        }
    }

    boolean includes(Kind kind) {
        return needed.contains(kind);
    }
}
