package dev.outrigger.engine.explain;

import java.util.Locale;

/** Formatting helpers for messages. */
public final class Words {
    private Words() {}

    /** "1 node", "3 nodes". */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /**
     * Formats a percentage to one decimal, rounded down so that a value just under a threshold never prints as the
     * threshold.
     */
    public static String percent(double share) {
        // The small addition keeps a share such as 0.29, which has no exact binary form, from being rounded down to
        // 28.9.
        long tenths = (long) Math.floor(share * 1000 + 1e-12);
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + "%";
    }

    /** How reports, logs and the history spell a mode, a verdict or a kind of action: {@code DRY_RUN} as {@code dryRun}. */
    public static String spelling(Enum<?> constant) {
        StringBuilder text = new StringBuilder();
        for (String word : constant.name().toLowerCase(Locale.ROOT).split("_", -1)) {
            text.append(text.isEmpty() ? word : Character.toUpperCase(word.charAt(0)) + word.substring(1));
        }
        return text.toString();
    }
}
