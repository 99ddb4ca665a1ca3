package dev.outrigger.runtime.function;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Options;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.state.LastGood;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.Setup;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The setup that a function uses: the stored one, or the last good one while that is invalid or unreadable.
 *
 * @param lastGood for the scan to store
 */
record EffectiveSetup(Setup setup, @Nullable LastGood lastGood, List<Reason> notices) {
    /** The configuration is stored in the state, which must fit in a 400 KB item together with the timers. */
    private static final int MAX_STORED_LENGTH = 64 * 1024;

    /** Neither the stored configuration nor a last good one can be used. */
    static final class Missing extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final RuntimeException fault;

        /** Null if the mode could not be read either. */
        final @Nullable Mode mode;

        final String text;

        private Missing(RuntimeException fault, @Nullable Mode mode, String text) {
            this.fault = fault;
            this.mode = mode;
            this.text = text;
        }
    }

    static EffectiveSetup read(SetupSource source, Supplier<@Nullable LastGood> stored, Deadline deadline) {
        // Use half of the time at most, so that an unresponsive service leaves time for the scan.
        Deadline brief = deadline.less(deadline.remaining().dividedBy(2));
        RuntimeException fault = null;
        String entry = null;
        Mode mode = null;
        String text = null;
        try {
            String written = source.readEntry(brief);
            mode = source.follow(written);
            entry = written;
        } catch (BadInputException | ServiceException failure) {
            fault = failure;
        }
        try {
            text = source.readConfiguration(brief);
            if (entry != null && mode != null) {
                return good(entry, text, new Setup(mode, source.parse(text, mode)));
            }
        } catch (BadInputException | ServiceException failure) {
            fault = fault == null ? failure : fault;
        }
        RuntimeException cause = Objects.requireNonNull(fault);
        LastGood earlier = stored.get();
        if (earlier != null) {
            // An invalid, deleted or forbidden entry may be an attempt to stop the function, so only an outage lets it
            // act.
            boolean mayAct = mode == null ? cause instanceof ServiceException : mode == Mode.ACT;
            try {
                return fallBack(source, limited(earlier, entry, mayAct, text), cause);
            } catch (BadInputException noLongerValid) {
                // The stack or the release has changed since it was stored. Report the current configuration's error.
            }
        }
        throw new Missing(cause, mode, text == null ? "" : text);
    }

    boolean isLastGood() {
        return notices.stream().anyMatch(notice -> notice.code() == ReasonCode.BAD_CONFIGURATION);
    }

    private static EffectiveSetup good(String entry, String text, Setup setup) {
        Map<String, Object> effective = new TreeMap<>();
        if (!text.isBlank()) {
            Configuration.keys("", text).forEach((key, value) -> {
                if (Options.find(key.toString())
                        .filter(option -> !option.replaced())
                        .isPresent()) {
                    effective.put(key.toString(), value);
                }
            });
        }
        String json = Json.text(effective);
        if (json.length() > MAX_STORED_LENGTH) {
            return new EffectiveSetup(
                    setup,
                    null,
                    List.of(ReasonCode.CONFIGURATION.because(
                            "the configuration is larger than 64 KiB, so it is not kept to fall back on")));
        }
        return new EffectiveSetup(setup, new LastGood(entry, json, setup.mode() == Mode.ACT, false, false), List.of());
    }

    /** An invalid edit may restrict what the function does, but never extend it. */
    private static LastGood limited(LastGood earlier, @Nullable String entry, boolean mayAct, @Nullable String text) {
        return new LastGood(
                entry == null ? earlier.entry() : entry,
                earlier.configuration(),
                earlier.acts() && mayAct,
                text == null ? earlier.paused() : new InvalidConfiguration(text).pauses(),
                text == null ? earlier.scaleDownDisabled() : new InvalidConfiguration(text).disablesScaleDown());
    }

    private static EffectiveSetup fallBack(SetupSource source, LastGood kept, RuntimeException fault) {
        Mode mode = kept.acts() ? Mode.ACT : Mode.OBSERVE;
        source.follow(kept.entry());
        Settings settings = source.parse(kept.configuration(), mode);
        String limits = kept.acts() ? "" : ", observing";
        if (kept.paused()) {
            settings = settings.with(GeneralOptions.PAUSED, Pause.EVERYTHING);
            limits += ", paused";
        }
        if (kept.scaleDownDisabled()) {
            settings = settings.with(ScaleDownOptions.ENABLED, false);
            limits += ", with scale-down disabled";
        }
        return new EffectiveSetup(
                new Setup(mode, settings),
                kept,
                List.of(ReasonCode.BAD_CONFIGURATION.because(
                        "the last good configuration is in use" + limits + ": " + fault.getMessage())));
    }
}
