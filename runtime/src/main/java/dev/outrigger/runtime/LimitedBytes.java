package dev.outrigger.runtime;

import java.io.ByteArrayOutputStream;

/** Collects a function's reply, and stops as soon as it is too long. */
final class LimitedBytes extends ByteArrayOutputStream {
    static final class TooLong extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final int limit;

    LimitedBytes(int limit) {
        this.limit = limit;
    }

    @Override
    public synchronized void write(byte[] chunk, int offset, int length) {
        if (length > limit - size()) {
            throw new TooLong();
        }
        super.write(chunk, offset, length);
    }
}
