package dev.outrigger.engine.devices;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceClass;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodResourceClaim;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceClaimTemplate;
import dev.outrigger.engine.model.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what each pod's resource claims, and the extended resources that a DeviceClass serves, need of a node. */
public final class DeviceClaims {
    /** A claim with its classes' selectors, or the name of a class that does not exist. */
    private record Resolved(DeviceClaim claim, @Nullable String missingClass) {}

    private record Name(String namespace, @Nullable String name) {
        @Override
        public String toString() {
            return namespace + "/" + name;
        }
    }

    private final PublishedDevices published;
    private final Map<String, DeviceClass> classes = new HashMap<>();
    private final Map<String, String> classesByResource = new HashMap<>();
    private final Map<Name, ResourceClaim> claims = new HashMap<>();
    private final Map<Name, DeviceClaim> templates = new HashMap<>();
    private final Map<DeviceClaim, Resolved> resolved = new HashMap<>();
    /** Replicas share one object, which is much cheaper to look up than to hash. */
    private final IdentityHashMap<DeviceClaim, Resolved> resolvedByIdentity = new IdentityHashMap<>();

    private final IdentityHashMap<DeviceClaim, List<String>> unmodelled = new IdentityHashMap<>();

    public DeviceClaims(Cluster cluster) {
        published = new PublishedDevices(cluster);
        for (DeviceClass deviceClass : cluster.all(DeviceClass.class)) {
            classes.put(deviceClass.name(), deviceClass);
            classesByResource.put(DeviceClass.RESOURCE_PREFIX + deviceClass.name(), deviceClass.name());
            if (!deviceClass.extendedResource().isEmpty()) {
                classesByResource.put(deviceClass.extendedResource(), deviceClass.name());
            }
        }
        cluster.all(ResourceClaim.class).forEach(claim -> claims.put(new Name(claim.namespace(), claim.name()), claim));
        cluster.all(ResourceClaimTemplate.class)
                .forEach(template -> templates.put(new Name(template.namespace(), template.name()), template.spec()));
    }

    public PublishedDevices published() {
        return published;
    }

    /** False also if the kinds were not read, which they are not while no pod could use a device. */
    public boolean areInUse() {
        return !classes.isEmpty();
    }

    public boolean serve(String resource) {
        return classesByResource.containsKey(resource);
    }

    public List<DeviceNeed> of(Pod pod) {
        if (pod.shape().resourceClaims().isEmpty() && !areInUse()) {
            return List.of();
        }
        List<DeviceNeed> needs = new ArrayList<>(1);
        for (PodResourceClaim entry : pod.shape().resourceClaims()) {
            (entry.fromTemplate() ? fromTemplate(pod, entry) : named(new Name(pod.namespace(), entry.source()), true))
                    .ifPresent(needs::add);
        }
        Resources requests = pod.shape().requests();
        for (int index = 0; index < requests.size(); index++) {
            String resource = requests.nameAt(index);
            String deviceClass = classesByResource.get(resource);
            if (deviceClass != null && requests.amountAt(index) > 0) {
                int count = (int) Math.min(Integer.MAX_VALUE, requests.amountAt(index));
                needs.add(resolve(
                        DeviceClaim.of(DeviceClaim.Option.of(resource, deviceClass, count)),
                        claim -> new DeviceNeed.Extended(resource, claim)));
            }
        }
        return needs;
    }

    /** The devices that the pod's claims hold now. */
    public Stream<String> heldBy(Pod pod) {
        return pod.shape().resourceClaims().stream()
                .map(entry -> claims.get(new Name(
                        pod.namespace(),
                        entry.fromTemplate() ? pod.generatedClaims().get(entry.name()) : entry.source())))
                .flatMap(claim -> claim == null || claim.allocation() == null
                        ? Stream.of()
                        : claim.allocation().devices().stream());
    }

    /** What the pod's claims depend on that the engine cannot simulate, as phrases. */
    public List<String> unmodelled(Pod pod) {
        List<DeviceNeed> needs = of(pod);
        List<String> found = needs.isEmpty() ? List.of() : new ArrayList<>(0);
        for (DeviceNeed need : needs) {
            DeviceClaim claim = need instanceof DeviceNeed.Own own
                    ? own.claim()
                    : need instanceof DeviceNeed.Shared shared
                            ? shared.claim()
                            : need instanceof DeviceNeed.Extended extended ? extended.claim() : null;
            if (claim != null) {
                found.addAll(unmodelled.computeIfAbsent(claim, this::unmodelledIn));
            }
        }
        return found;
    }

    /** A pod that has no node keeps the claim that was made for it. A running pod's replacement gets a new one from the template. */
    private Optional<DeviceNeed> fromTemplate(Pod pod, PodResourceClaim entry) {
        Name generated = new Name(pod.namespace(), pod.generatedClaims().get(entry.name()));
        if (pod.nodeName() == null && claims.containsKey(generated)) {
            return named(generated, false);
        }
        Name key = new Name(pod.namespace(), entry.source());
        DeviceClaim template = templates.get(key);
        return Optional.of(
                template == null ? missing("ResourceClaimTemplate " + key) : resolve(template, DeviceNeed.Own::new));
    }

    /** Empty for a claim whose devices every node can reach. */
    private Optional<DeviceNeed> named(Name key, boolean shared) {
        ResourceClaim claim = claims.get(key);
        if (claim == null || claim.deleted()) {
            return Optional.of(
                    claim == null
                            ? missing("ResourceClaim " + key)
                            : new DeviceNeed.Unusable("its ResourceClaim " + key + " is being deleted"));
        }
        if (claim.allocation() != null) {
            return Optional.ofNullable(claim.allocation().nodes())
                    .map(nodes -> new DeviceNeed.Allocated(key.toString(), nodes));
        }
        return Optional.of(resolve(
                claim.spec(), spec -> shared ? new DeviceNeed.Shared(key.toString(), spec) : new DeviceNeed.Own(spec)));
    }

    private DeviceNeed resolve(DeviceClaim spec, Function<DeviceClaim, DeviceNeed> need) {
        Resolved found = resolvedByIdentity.computeIfAbsent(
                spec, first -> resolved.computeIfAbsent(first, this::withClassSelectors));
        return found.missingClass() == null
                ? need.apply(found.claim())
                : missing("DeviceClass " + found.missingClass());
    }

    private Resolved withClassSelectors(DeviceClaim spec) {
        List<DeviceClaim.Request> requests = new ArrayList<>();
        for (DeviceClaim.Request request : spec.requests()) {
            List<DeviceClaim.Option> options = new ArrayList<>();
            for (DeviceClaim.Option option : request.options()) {
                DeviceClass deviceClass = classes.get(option.deviceClass());
                if (deviceClass == null && option.unmodelled().isEmpty()) {
                    return new Resolved(spec, option.deviceClass());
                }
                options.add(
                        deviceClass == null
                                ? option
                                : option.withSelectors(Lists.join(deviceClass.selectors(), option.selectors())));
            }
            requests.add(new DeviceClaim.Request(options));
        }
        return new Resolved(new DeviceClaim(requests, spec.constraints()), null);
    }

    private List<String> unmodelledIn(DeviceClaim claim) {
        List<String> found = claim.options()
                .flatMap(option -> Stream.concat(
                        Stream.of(option.unmodelled())
                                .filter(field -> !field.isEmpty())
                                .map(field -> "a device request with " + field),
                        option.selectors().stream().flatMap(selector -> selector.problem().stream())))
                .distinct()
                .toList();
        return !found.isEmpty()
                ? found
                : published.unmodelled().stream()
                        .filter(device -> claim.options().anyMatch(option -> mayMatch(option, device)))
                        .map(device -> "a device of " + device.driver() + " with " + device.unmodelled())
                        .limit(1)
                        .toList();
    }

    private static boolean mayMatch(DeviceClaim.Option option, Device device) {
        try {
            return option.selectors().stream().allMatch(selector -> selector.matches(device));
        } catch (DeviceSelector.Failure unknown) {
            return true;
        }
    }

    private static DeviceNeed missing(String object) {
        return new DeviceNeed.Unusable("its " + object + " does not exist, or Outrigger may not list that kind");
    }
}
