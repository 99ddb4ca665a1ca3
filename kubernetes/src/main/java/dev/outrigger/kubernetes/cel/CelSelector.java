package dev.outrigger.kubernetes.cel;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceSelector;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device selector that is compiled when it is first needed, so that the CEL library is loaded only in a cluster that uses devices. */
public final class CelSelector implements DeviceSelector {
    private static final int LONGEST_QUOTE = 120;

    private final String expression;
    private @Nullable CelProgram program;

    public CelSelector(String expression) {
        this.expression = expression;
    }

    @Override
    public Optional<String> problem() {
        return program().problem().map(why -> "the device selector " + quoted() + ", which " + why);
    }

    @Override
    public boolean matches(Device device) {
        try {
            return program().matches(device);
        } catch (Failure failure) {
            throw new Failure("its device selector " + quoted() + " " + failure.getMessage());
        }
    }

    private synchronized CelProgram program() {
        if (program == null) {
            program = new CelProgram(expression);
        }
        return program;
    }

    private String quoted() {
        String line = expression.strip().replaceAll("\\s+", " ");
        return "`" + (line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line) + "`";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CelSelector selector && expression.equals(selector.expression);
    }

    @Override
    public int hashCode() {
        return expression.hashCode();
    }

    @Override
    public String toString() {
        return expression;
    }
}
