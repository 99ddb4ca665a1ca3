package dev.outrigger.engine.model;

import java.util.Objects;

/** Names an instance type in one zone and one market. */
public record OfferingId(String instanceType, String zone, String capacityType) {
    public static final String SPOT = "spot";
    public static final String ON_DEMAND = "on-demand";

    /** The offering that a node's labels name. A missing label reads as empty, or for the market as on-demand. */
    public static OfferingId of(Labels labels) {
        return new OfferingId(
                Objects.requireNonNullElse(labels.get(WellKnownLabels.INSTANCE_TYPE), ""),
                Objects.requireNonNullElse(WellKnownLabels.zoneOf(labels), ""),
                Objects.requireNonNullElse(labels.get(WellKnownLabels.CAPACITY_TYPE), ON_DEMAND));
    }

    public boolean isSpot() {
        return capacityType.equals(SPOT);
    }

    public Labels labels() {
        return Labels.of(WellKnownLabels.INSTANCE_TYPE, instanceType)
                .with(WellKnownLabels.ZONE, zone)
                .with(WellKnownLabels.CAPACITY_TYPE, capacityType);
    }

    @Override
    public String toString() {
        return instanceType + " (" + capacityType + ") in " + zone;
    }
}
