package dev.outrigger.engine.model;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kubernetes quantities, as whole millicores for CPU and whole units (bytes, devices) for everything else. */
public final class Quantity {
    private static final int LONGEST_TEXT = 64;
    private static final int LARGEST_EXPONENT = 30;
    /** An exbibyte. Larger amounts are capped, so that sums cannot overflow and look like free capacity. */
    static final long LARGEST = 1L << 60;

    private static final Pattern SPELLING =
            Pattern.compile("([+-]?(?:\\d+\\.?\\d*|\\.\\d+))(?:[eE]([+-]?\\d{1,9})|([KMGTPE])i|([numkMGTPE]))?");

    private Quantity() {}

    /** Rounds up, as the scheduler does. Throws {@link BadInputException} for anything but a quantity of zero or more. */
    public static long parse(String resource, String text) {
        BigDecimal amount = exact(resource, text);
        if (amount.signum() < 0) {
            throw new BadInputException("the " + resource + " quantity '" + text + "' is negative");
        }
        return amount.scaleByPowerOfTen(resource.equals(Resources.CPU) ? 3 : 0)
                .setScale(0, RoundingMode.CEILING)
                .min(BigDecimal.valueOf(LARGEST))
                .longValueExact();
    }

    public static boolean isValid(String text) {
        return text.length() <= LONGEST_TEXT && SPELLING.matcher(text).matches();
    }

    /** The amount in whole units, not rounded. {@code resource} names it in the error. */
    public static BigDecimal exact(String resource, String text) {
        if (text.length() > LONGEST_TEXT) {
            throw new BadInputException("the " + resource + " quantity is longer than " + LONGEST_TEXT + " characters");
        }
        Matcher parts = SPELLING.matcher(text.strip());
        if (!parts.matches()) {
            throw new BadInputException(
                    "'" + text + "' is not a quantity of " + resource + " (such as 500m, 2 or 4Gi)");
        }
        BigDecimal amount = new BigDecimal(parts.group(1));
        if (parts.group(2) != null) {
            int exponent = Integer.parseInt(parts.group(2));
            if (Math.abs(exponent) > LARGEST_EXPONENT) {
                throw new BadInputException("the exponent of '" + text + "' is past the limit of " + LARGEST_EXPONENT);
            }
            amount = amount.scaleByPowerOfTen(exponent);
        } else if (parts.group(3) != null) {
            amount = amount.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(parts.group(3)) + 1));
        } else if (parts.group(4) != null) {
            amount = amount.scaleByPowerOfTen(3 * ("num kMGTPE".indexOf(parts.group(4)) - 3));
        }
        return amount;
    }

    /**
     * Formats an amount for display: {@code 1500m}, {@code 4}, {@code 14.6Gi}. Bytes are rounded to a tenth of their
     * unit.
     */
    public static String format(String resource, long amount) {
        if (resource.equals(Resources.CPU)) {
            return amount % 1000 == 0 ? Long.toString(amount / 1000) : amount + "m";
        }
        boolean bytes = resource.equals(Resources.MEMORY)
                || resource.equals(Resources.EPHEMERAL_STORAGE)
                || resource.startsWith(Resources.HUGEPAGES);
        if (!bytes || amount < 1024) {
            return Long.toString(amount);
        }
        int power = (63 - Long.numberOfLeadingZeros(amount)) / 10;
        BigDecimal scaled =
                BigDecimal.valueOf(amount).divide(BigDecimal.valueOf(1L << (10 * power)), 1, RoundingMode.HALF_UP);
        return scaled.stripTrailingZeros().toPlainString() + "KMGTPE".charAt(power - 1) + "i";
    }
}
