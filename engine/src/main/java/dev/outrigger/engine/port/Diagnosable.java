package dev.outrigger.engine.port;

import java.util.List;

/** An adapter that can test its own reach and rights. It changes nothing and does not throw. */
public interface Diagnosable {
    List<Check> diagnose(Deadline deadline);
}
