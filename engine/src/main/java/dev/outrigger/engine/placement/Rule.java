package dev.outrigger.engine.placement;

/** One of the scheduler's filters, prepared for one kind of pod. Rules that are equal judge alike. */
interface Rule {
    boolean allows(Tenant tenant, Host host);

    /** What goes wrong, in words that hold for any number of nodes. */
    String summary();

    /** What goes wrong on this host, with the figures. */
    default String objection(Tenant tenant, Host host) {
        return summary();
    }

    /** Books the tenant in ({@code change} is 1) or out (-1). */
    default void book(Tenant tenant, Host host, int change) {}
}
