package dev.outrigger.oci;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an OCI call is for, in the words that its failure needs.
 *
 * @param action completes "could not ...": {@code read node pool ocid1...}
 * @param compartment where the rights are needed; absent if only the call itself would have told
 * @param rights each a verb and a resource type, as in a policy statement
 */
public record Call(String action, @Nullable String compartment, List<String> rights) {
    public static Call to(String action, @Nullable String compartment, String... rights) {
        return new Call(action, compartment, List.of(rights));
    }

    String policyFor(String subject) {
        String place = compartment == null ? "<its compartment>" : "id " + compartment;
        return rights.stream()
                .map(right -> "Allow %s to %s in compartment %s".formatted(subject, right, place))
                .collect(Collectors.joining("; "));
    }
}
