package dev.outrigger.cli.terminal;

import java.io.PrintWriter;

/** A bar for work whose size is known. It is drawn only on a terminal, and erased when it is closed. */
public final class ProgressBar implements AutoCloseable {
    private static final String ERASE_LINE = "\r\u001b[K";
    private static final int CELLS = 20;

    private final PrintWriter err;
    private final boolean live;
    private final String activity;
    private int shown = -1;

    public ProgressBar(PrintWriter err, boolean live, String activity) {
        this.err = err;
        this.live = live;
        this.activity = activity;
    }

    /** Takes the share that is done, from 0 to 1. */
    public void show(double done) {
        int percent = (int) (100 * done);
        if (live && percent != shown) {
            shown = percent;
            int full = CELLS * percent / 100;
            err.append(ERASE_LINE + activity + " " + "█".repeat(full) + "░".repeat(CELLS - full) + " " + percent + "%")
                    .flush();
        }
    }

    @Override
    public void close() {
        if (shown >= 0) {
            err.append(ERASE_LINE).flush();
        }
    }
}
