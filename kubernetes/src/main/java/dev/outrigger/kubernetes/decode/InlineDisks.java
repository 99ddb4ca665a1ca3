package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.InlineDisk;
import java.util.ArrayList;
import java.util.List;

/** Reads a pod's inline iSCSI or RBD volume. */
final class InlineDisks {
    private InlineDisks() {}

    /** The scheduler takes two RBD images of one name for the same if they share a monitor, so an image counts once for each. */
    static List<InlineDisk> read(String type, Cursor in) {
        String name = "";
        String pool = "rbd";
        List<String> monitors = List.of("");
        boolean readOnly = false;
        for (String field : in.fields()) {
            switch (field) {
                case "iqn", "image" -> name = in.text();
                case "pool" -> pool = in.text();
                case "monitors" -> monitors = in.words();
                case "readOnly" -> readOnly = in.flag();
                default -> {}
            }
        }
        List<InlineDisk> disks = new ArrayList<>();
        for (String monitor : monitors) {
            disks.add(new InlineDisk(String.join(" ", type, monitor, pool, name), readOnly));
        }
        return disks;
    }
}
