package dev.outrigger.groups.gke;

import com.google.api.services.compute.model.ConfidentialInstanceConfig;
import com.google.api.services.compute.model.InstanceProperties;
import com.google.api.services.compute.model.MachineType;
import com.google.api.services.compute.model.Scheduling;
import dev.outrigger.engine.model.ServiceException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an instance template launches, and what Google bills for it. */
record Machine(InstanceProperties template, MachineType type) {
    /** The types that are billed by vCPUs, memory and GPUs alone. Others bundle disks or have surcharges. */
    private static final Pattern PREDEFINED =
            Pattern.compile("(?<family>e2|n1|n2d?|n4[ad]?|c2d?|c3d?|c4[ad]?|t2[ad]|m[13]|g2|a2)"
                    + "-(?:(?:standard|highmem|highcpu|megamem|ultramem)-\\d+|(?:highgpu|megagpu)-\\d+g)");

    /** A custom type of N1 does not name its family. */
    private static final Pattern CUSTOM = Pattern.compile("(?:(?<family>e2|n2d?|g2)-)?custom-\\d+-\\d+");

    /** These have two vCPUs, and are billed for a share of them. */
    private static final Map<String, Double> SHARED_CORES = Map.of("e2-micro", 0.25, "e2-small", 0.5, "e2-medium", 1.0);

    boolean isSpot() {
        return "SPOT".equals(scheduling().getProvisioningModel())
                || Boolean.TRUE.equals(scheduling().getPreemptible());
    }

    /** The billed amount of each {@link Sku.Item}, by its name. Throws if the machine is billed in another way. */
    Map<String, Double> billedAmounts() {
        rejectSurcharges();
        String series = series();
        Map<String, Double> amounts = new LinkedHashMap<>();
        amounts.put(series + " core", SHARED_CORES.getOrDefault(type.getName(), (double) type.getGuestCpus()));
        amounts.put(series + " ram", type.getMemoryMb() / 1024.0);
        // The template may list a type's built-in GPUs again.
        Stream.ofNullable(type.getAccelerators())
                .flatMap(List::stream)
                .forEach(card -> amounts.merge(
                        card.getGuestAcceleratorType(), (double) card.getGuestAcceleratorCount(), Math::max));
        Stream.ofNullable(template.getGuestAccelerators())
                .flatMap(List::stream)
                .forEach(card -> amounts.merge(
                        InstanceGroup.resourceName(card.getAcceleratorType()),
                        (double) card.getAcceleratorCount(),
                        Math::max));
        return amounts;
    }

    private String series() {
        Matcher predefined = PREDEFINED.matcher(type.getName());
        if (predefined.matches()) {
            return predefined.group("family");
        }
        Matcher custom = CUSTOM.matcher(type.getName());
        if (custom.matches()) {
            return Objects.requireNonNullElse(custom.group("family"), "n1") + " custom";
        }
        if (SHARED_CORES.containsKey(type.getName())) {
            return "e2";
        }
        throw new ServiceException("Outrigger does not know how the machine type " + type.getName() + " is billed");
    }

    private void rejectSurcharges() {
        String model = Objects.requireNonNullElse(scheduling().getProvisioningModel(), "STANDARD");
        ConfidentialInstanceConfig confidential = template.getConfidentialInstanceConfig();
        if (!model.equals("STANDARD") && !model.equals("SPOT")) {
            throw ownPrices("the provisioning model " + model);
        }
        if (scheduling().getNodeAffinities() != null
                && !scheduling().getNodeAffinities().isEmpty()) {
            throw ownPrices("sole tenancy");
        }
        if (confidential != null
                && (Boolean.TRUE.equals(confidential.getEnableConfidentialCompute())
                        || confidential.getConfidentialInstanceType() != null)) {
            throw ownPrices("Confidential VM");
        }
        if (KubeEnv.of(template).text("os", "linux").equals("windows")) {
            throw ownPrices("Windows");
        }
    }

    private static ServiceException ownPrices(String feature) {
        return new ServiceException("it uses " + feature + ", which has prices of its own");
    }

    private Scheduling scheduling() {
        return Objects.requireNonNullElseGet(template.getScheduling(), Scheduling::new);
    }
}
