package dev.outrigger.kubernetes.cel;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.checker.CelStandardDeclarations;
import dev.cel.common.CelErrorCode;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelStandardFunctions;
import dev.cel.runtime.standard.InOperator;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One expression, compiled in the environment that Kubernetes gives device selectors. */
final class CelProgram {
    /** Kubernetes' limit. */
    private static final int LONGEST_EXPRESSION = 10 * 1024;

    /**
     * The library counts loop iterations, and not Kubernetes' cost. A device has at most 32 attributes, so this allows for a loop over them inside
     * another.
     */
    private static final int MOST_ITERATIONS = 2000;

    private static final int MOST_VERDICTS = 10_000;

    private static final Cel ENVIRONMENT = environment();

    private CelRuntime.@Nullable Program program;
    private @Nullable String problem;
    private final Set<DeviceVariable.Part> partsRead = new LinkedHashSet<>();
    private final Map<List<@Nullable Object>, Boolean> verdicts = new HashMap<>();

    CelProgram(String expression) {
        try {
            program = ENVIRONMENT.createProgram(ENVIRONMENT.compile(expression).getAst());
        } catch (CelValidationException wrong) {
            problem = "does not compile: " + wrong.getErrors().get(0).getMessage();
        } catch (CelEvaluationException wrong) {
            problem = "does not compile: " + wrong.getMessage();
        }
    }

    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Every device has a UUID of its own, but few differ in what a selector reads. Those that do not differ share one evaluation. */
    synchronized boolean matches(Device device) {
        Boolean known = problem == null ? verdicts.get(partsOf(device)) : null;
        if (known != null) {
            return known;
        }
        boolean verdict = evaluate(device);
        if (verdicts.size() >= MOST_VERDICTS) {
            verdicts.clear();
        }
        verdicts.put(partsOf(device), verdict);
        return verdict;
    }

    private List<@Nullable Object> partsOf(Device device) {
        List<@Nullable Object> parts = new ArrayList<>(partsRead.size() + 2);
        parts.add(device.driver());
        parts.add(device.unmodelled());
        partsRead.forEach(part -> parts.add(part.in(device)));
        return parts;
    }

    /** An expression that has once cost too much is not run again, or it would be for each of thousands of devices. */
    private boolean evaluate(Device device) {
        try {
            if (program != null && problem == null) {
                if (program.eval(Map.of("device", new DeviceVariable(device, partsRead::add).value()))
                        instanceof Boolean result) {
                    return result;
                }
                throw new DeviceSelector.Failure("gives neither true nor false");
            }
        } catch (CelEvaluationException failure) {
            if (failure.getErrorCode() != CelErrorCode.ITERATION_BUDGET_EXCEEDED) {
                throw new DeviceSelector.Failure(
                        "fails on a device of " + device.driver() + ": " + failure.getMessage());
            }
            problem = "costs too much: it takes more than " + MOST_ITERATIONS + " iterations";
        } catch (OutOfMemoryError | StackOverflowError tooLarge) {
            // A few bindings can double a string until it fills the heap. The API server refuses those, but a snapshot
            // can hold one.
            problem = "costs too much: it runs out of memory";
        }
        throw new DeviceSelector.Failure(Objects.requireNonNull(problem));
    }

    private static Cel environment() {
        CelBuilder cel = CelFactory.standardCelBuilder()
                .setOptions(CelOptions.current()
                        .maxExpressionCodePointSize(LONGEST_EXPRESSION)
                        .comprehensionMaxIterations(MOST_ITERATIONS)
                        .enableHeterogeneousNumericComparisons(true)
                        .build())
                // The library's "in" asks a map for the value, and would find every domain.
                .setStandardEnvironmentEnabled(false)
                .setStandardDeclarations(CelStandardDeclarations.newBuilder().build())
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .filterFunctions((function, overload) -> !overload.equals(InOperator.InOverload.IN_MAP))
                        .build())
                .addFunctionBindings(
                        CelFunctionBinding.from("in_map", Object.class, Map.class, (key, map) -> map.containsKey(key)))
                .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                .addVar("device", MapType.create(SimpleType.STRING, SimpleType.DYN))
                .addCompilerLibraries(
                        CelExtensions.bindings(),
                        CelExtensions.optional(),
                        CelExtensions.strings(),
                        CelExtensions.sets(),
                        CelExtensions.comprehensions())
                .addRuntimeLibraries(
                        CelExtensions.optional(),
                        CelExtensions.strings(),
                        CelExtensions.sets(),
                        CelExtensions.comprehensions());
        KubernetesFunctions.addTo(cel);
        return cel.build();
    }
}
