package dev.outrigger.runtime.history;

import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.Sample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one {@link Sample} of the lines that share a time, and drops the changes that precede the first full one. */
final class SampleJoiner implements Consumer<HistoryItem> {
    private final Consumer<HistoryItem> next;
    private @Nullable Sample held;
    private boolean started;

    SampleJoiner(Consumer<HistoryItem> next) {
        this.next = next;
    }

    @Override
    public void accept(HistoryItem item) {
        if (item instanceof Sample part
                && held != null
                && !part.full()
                && part.time().equals(held.time())) {
            part.unset().forEach(held.set()::remove);
            held.unset().addAll(part.unset());
            held.set().putAll(part.set());
            return;
        }
        flush();
        if (item instanceof Sample sample) {
            started |= sample.full();
            held = started
                    ? new Sample(
                            sample.time(),
                            sample.validFor(),
                            sample.full(),
                            new LinkedHashMap<>(sample.set()),
                            new ArrayList<>(sample.unset()))
                    : null;
        } else {
            next.accept(item);
        }
    }

    void flush() {
        if (held != null) {
            next.accept(held);
            held = null;
        }
    }
}
