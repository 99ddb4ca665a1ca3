package dev.outrigger.groups.oci;

import dev.outrigger.engine.model.ServiceException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of Oracle's price list by which a series of shapes is billed. The list does not name shapes.
 *
 * @param shapes a pattern for the shapes' names
 * @param memory null if the price of an OCPU includes the memory
 * @param gpu if it is not null, its price includes the OCPUs and the memory
 */
record ShapeParts(
        String shapes,
        @Nullable String ocpu,
        @Nullable String memory,
        @Nullable String gpu) {
    private static final List<ShapeParts> KNOWN = List.of(
            flexible("Standard.E3", "B92306", "B92307"),
            flexible("Standard.E4", "B93113", "B93114"),
            flexible("Standard.E5", "B97384", "B97385"),
            flexible("Standard.E6", "B111129", "B111130"),
            flexible("Standard.E6.Ax", "B112530", "B112531"),
            flexible("Standard.A1", "B93297", "B93298"),
            flexible("Standard.A2", "B109529", "B109530"),
            flexible("Standard.A4", "B112145", "B112146"),
            flexible("Standard.A4.Ax", "B112532", "B112533"),
            flexible("Standard3", "B94176", "B94177"),
            flexible("Standard4.Ax", "B112141", "B112142"),
            flexible("Optimized3", "B93311", "B93312"),
            fixed("(VM|BM).Standard.E2", "B90425"),
            fixed("VM.Standard2", "B88514"),
            fixed("BM.Standard2", "B88513"),
            fixed("VM.DenseIO2", "B88516"),
            fixed("BM.DenseIO2", "B88515"),
            byGpu("VM.GPU2", "B88518"),
            byGpu("BM.GPU2", "B88517"),
            byGpu("(VM|BM).GPU3", "B89734"),
            byGpu("BM.GPU4", "B92740"),
            byGpu("(VM|BM).GPU.A10", "B95909"),
            byGpu("BM.GPU.A100-v2", "B95907"),
            byGpu("BM.GPU.L40S", "B109479"),
            byGpu("BM.GPU.H100", "B98415"),
            byGpu("BM.GPU.H200", "B110519"),
            byGpu("BM.GPU.B200", "B110978"),
            byGpu("BM.GPU.MI300X", "B109485"));

    static ShapeParts of(NodeShape shape) {
        return KNOWN.stream()
                .filter(parts -> shape.name().matches(parts.shapes()) && (parts.gpu() != null) == (shape.gpus() > 0))
                .findFirst()
                .orElseThrow(() ->
                        new ServiceException("Outrigger does not know how the shape " + shape.name() + " is billed"));
    }

    double hourly(NodeShape shape, PriceList list) {
        return (ocpu == null ? 0 : shape.ocpus() * list.hourly(ocpu, "OCPU"))
                + (memory == null ? 0 : shape.memoryGib() * list.hourly(memory, "Gigabyte"))
                + (gpu == null ? 0 : shape.gpus() * list.hourly(gpu, "GPU"));
    }

    private static ShapeParts flexible(String series, String ocpu, String memory) {
        return new ShapeParts(pattern("(VM|BM)." + series), ocpu, memory, null);
    }

    private static ShapeParts fixed(String series, String ocpu) {
        return new ShapeParts(pattern(series), ocpu, null, null);
    }

    private static ShapeParts byGpu(String series, String gpu) {
        return new ShapeParts(pattern(series), null, null, gpu);
    }

    private static String pattern(String series) {
        return series.replace(".", "\\.") + "\\.(Flex|\\d+)";
    }
}
