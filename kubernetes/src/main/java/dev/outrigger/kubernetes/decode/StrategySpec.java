package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Deployment;
import java.time.Duration;

/** How a Deployment rolls out, with the API server's defaults. */
final class StrategySpec {
    private static final int DEFAULT_DEADLINE_SECONDS = 600;
    private static final int WHOLE_PERCENT = 100;

    private boolean recreates;
    private boolean paused;
    private boolean allowsExtraPod = true;
    private boolean allowsNoPod;
    private int deadlineSeconds = DEFAULT_DEADLINE_SECONDS;

    void read(String field, Cursor in) {
        switch (field) {
            case "paused" -> paused = in.flag();
            case "progressDeadlineSeconds" -> deadlineSeconds = in.integer(DEFAULT_DEADLINE_SECONDS);
            case "strategy" -> in.fields().forEach(name -> readStrategy(name, in));
            default -> {}
        }
    }

    Deployment.Strategy toStrategy() {
        return new Deployment.Strategy(
                !recreates && allowsExtraPod && !allowsNoPod, paused, Duration.ofSeconds(deadlineSeconds));
    }

    private void readStrategy(String field, Cursor in) {
        switch (field) {
            case "type" -> recreates = in.text().equals("Recreate");
            case "rollingUpdate" -> {
                for (String limit : in.fields()) {
                    if (limit.equals("maxSurge") && !in.isNull()) {
                        allowsExtraPod = percentOfOnePod(in) > 0;
                    } else if (limit.equals("maxUnavailable") && !in.isNull()) {
                        allowsNoPod = percentOfOnePod(in) >= WHOLE_PERCENT;
                    }
                }
            }
            default -> {}
        }
    }

    /** A count or a percentage. In protobuf it is a message that holds both, one of them empty. */
    private static long percentOfOnePod(Cursor in) {
        if (in.isMapping()) {
            long percent = 0;
            for (String unused : in.fields()) {
                percent = Math.max(percent, percentOfOnePod(in));
            }
            return percent;
        }
        return in.peek().matches("\\d{1,9}%")
                ? Long.parseLong(in.text().replace("%", ""))
                : (long) WHOLE_PERCENT * in.integer(0);
    }
}
