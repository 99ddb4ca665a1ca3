package dev.outrigger.engine.placement;

/** A {@code ReadWriteOncePod} claim serves one pod at a time. */
final class ExclusiveClaimRule implements Rule {
    private final String claim;
    private int users;

    ExclusiveClaimRule(String claim) {
        this.claim = claim;
    }

    @Override
    public boolean allows(Tenant tenant, Host host) {
        return users == 0;
    }

    @Override
    public void book(Tenant tenant, Host host, int change) {
        users += change;
    }

    @Override
    public String summary() {
        return "another pod uses its ReadWriteOncePod claim " + claim;
    }
}
