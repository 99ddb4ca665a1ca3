package dev.outrigger.cli;

import dev.outrigger.cli.html.PlanPage;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.cli.text.PlanText;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.SavedInputs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The output flags of {@code plan} and {@code scan}. */
final class ReportFlags {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "text (the default), json or html.")
    Output output = Output.TEXT;

    @Option(names = "--all", description = "Lists every node and cause in the text.")
    boolean all;

    @Option(
            names = "--save-inputs",
            paramLabel = "FILE",
            description = "Saves all that the decision depends on, for plan --replay and for a bug report.")
    @Nullable
    Path inputs;

    /** A scan that has acted must not then fail for a mistyped path. */
    void checkBeforeScanning() {
        if (inputs != null
                && (Files.isDirectory(inputs)
                        || !Files.isWritable(
                                Objects.requireNonNull(inputs.toAbsolutePath().getParent())))) {
            throw new BadInputException(
                    "--save-inputs " + inputs + ": name a file in a folder that exists and can be written");
        }
    }

    void saveInputs(ScanResult result) {
        if (inputs != null && result instanceof ScanResult.Completed scan) {
            try (OutputStream out = Files.newOutputStream(inputs)) {
                SavedInputs.write(scan, out);
            } catch (IOException failure) {
                throw new ServiceException("cannot write " + inputs + ": " + failure.getMessage(), failure);
            }
        }
    }

    void print(Console console, ScanResult result, Settings settings) {
        saveInputs(result);
        if (output == Output.JSON) {
            JsonReport.write(result, console.out());
        } else if (result instanceof ScanResult.Yielded yielded) {
            console.screen().paragraph(0, Tone.PLAIN, "This scan was skipped: " + yielded.message());
        } else if (output == Output.HTML) {
            PlanPage.write(console.out(), ((ScanResult.Completed) result).report());
        } else {
            PlanText.print(console.screen(), (ScanResult.Completed) result, settings, all);
        }
    }
}
