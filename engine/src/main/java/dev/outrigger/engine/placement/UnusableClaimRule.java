package dev.outrigger.engine.placement;

/** A claim that keeps its pod off every node: missing, lost, or waiting to be bound first. */
record UnusableClaimRule(String summary) implements Rule {
    @Override
    public boolean allows(Tenant tenant, Host host) {
        return false;
    }
}
