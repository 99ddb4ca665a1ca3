package dev.outrigger.kubernetes.decode;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** RFC 3339 times. */
final class Timestamps {
    private static final int KUBERNETES_LENGTH = "2026-06-01T12:00:00Z".length();

    private Timestamps() {}

    static Instant parse(String text) {
        // The JDK's general parser costs a tenth of reading a pod, and every pod has a time in this one form.
        if (text.length() == KUBERNETES_LENGTH && text.endsWith("Z")) {
            return LocalDateTime.of(
                            digits(text, 0, 4),
                            digits(text, 5, 7),
                            digits(text, 8, 10),
                            digits(text, 11, 13),
                            digits(text, 14, 16),
                            digits(text, 17, 19))
                    .toInstant(ZoneOffset.UTC);
        }
        return OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
