package dev.outrigger.engine.placement;

import java.util.List;
import java.util.stream.Stream;

/**
 * A CSI driver attaches only so many volumes to a node. A volume that is attached there already costs nothing.
 *
 * @param volumes how many the pod has of this driver
 * @param shared those that other pods use too; like the count, this only tells unlike pods apart
 */
record AttachLimitRule(String driver, int volumes, List<Attachment> shared) implements Rule {
    @Override
    public boolean allows(Tenant tenant, Host host) {
        if (!host.spec().attachLimits().has(driver)) {
            return true;
        }
        long added = own(tenant)
                .filter(attachment -> !host.attachments.containsKey(attachment))
                .count();
        return added == 0
                || attached(host) + added <= host.spec().attachLimits().get(driver);
    }

    @Override
    public void book(Tenant tenant, Host host, int change) {
        own(tenant)
                .forEach(attachment -> host.attachments.merge(
                        attachment, change, (users, more) -> users + more == 0 ? null : users + more));
    }

    @Override
    public String summary() {
        return driver + " can attach no more volumes";
    }

    @Override
    public String objection(Tenant tenant, Host host) {
        return driver + " attaches " + host.spec().attachLimits().get(driver) + " volumes at most, has "
                + attached(host) + ", and the pod brings " + volumes;
    }

    private Stream<Attachment> own(Tenant tenant) {
        return tenant.attachments.stream()
                .filter(attachment -> attachment.driver().equals(driver));
    }

    private long attached(Host host) {
        return host.attachments.keySet().stream()
                .filter(attachment -> attachment.driver().equals(driver))
                .count();
    }
}
