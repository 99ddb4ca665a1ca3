package dev.outrigger.engine.placement;

/** Headroom is kept on the nodes of its own group. */
record GroupRule(String group) implements Rule {
    @Override
    public boolean allows(Tenant tenant, Host host) {
        return group.equals(host.group);
    }

    @Override
    public String summary() {
        return "it is kept in group " + group;
    }
}
