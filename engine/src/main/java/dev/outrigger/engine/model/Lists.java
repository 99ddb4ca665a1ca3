package dev.outrigger.engine.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** List helpers. */
public final class Lists {
    private Lists() {}

    @SafeVarargs
    public static <T> List<T> join(List<? extends T>... parts) {
        List<T> whole = new ArrayList<>();
        for (List<? extends T> part : parts) {
            whole.addAll(part);
        }
        return Collections.unmodifiableList(whole);
    }

    public static <T> List<T> reversed(List<T> items) {
        List<T> reversed = new ArrayList<>(items);
        Collections.reverse(reversed);
        return Collections.unmodifiableList(reversed);
    }
}
