package dev.outrigger.groups.gke;

import org.jspecify.annotations.Nullable;

/** The AWS credentials that sign in to Google through workload identity federation. */
public record AwsIdentity(
        String region,
        String accessKey,
        String secretKey,
        @Nullable String sessionToken) {
    @Override
    public String toString() {
        return "AWS identity in " + region;
    }
}
