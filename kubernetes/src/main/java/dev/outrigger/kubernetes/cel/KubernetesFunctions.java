package dev.outrigger.kubernetes.cel;

import dev.cel.bundle.CelBuilder;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.OpaqueType;
import dev.cel.common.types.SimpleType;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import dev.outrigger.engine.model.Quantity;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Objects;

/** The quantities and semantic versions that Kubernetes adds to CEL. */
final class KubernetesFunctions {
    /** A quantity. Two spellings of one amount are equal. */
    record Amount(BigDecimal value) implements Comparable<Amount> {
        Amount {
            value = value.stripTrailingZeros();
        }

        static Amount parse(String text) {
            return new Amount(Quantity.exact("a device's capacity", text));
        }

        @Override
        public int compareTo(Amount other) {
            return value.compareTo(other.value);
        }
    }

    private static final Map<Class<?>, CelType> TYPES = Map.of(
            String.class,
            SimpleType.STRING,
            Long.class,
            SimpleType.INT,
            Double.class,
            SimpleType.DOUBLE,
            Boolean.class,
            SimpleType.BOOL,
            Amount.class,
            OpaqueType.create("kubernetes.Quantity"),
            SemanticVersion.class,
            OpaqueType.create("kubernetes.Semver"));

    private final CelBuilder cel;

    private KubernetesFunctions(CelBuilder cel) {
        this.cel = cel;
    }

    static void addTo(CelBuilder cel) {
        KubernetesFunctions functions = new KubernetesFunctions(cel);
        functions.addQuantities();
        functions.addVersions();
    }

    private void addQuantities() {
        fromText("quantity", Amount.class, Amount::parse);
        fromText("isQuantity", Boolean.class, Quantity::isValid);
        comparisons(Amount.class);
        method(Amount.class, "sign", Long.class, amount -> (long) amount.value().signum());
        method(
                Amount.class,
                "isInteger",
                Boolean.class,
                amount -> amount.value().scale() <= 0
                        && amount.value().toBigInteger().bitLength() < Long.SIZE);
        method(Amount.class, "asInteger", Long.class, amount -> amount.value().longValueExact());
        method(
                Amount.class,
                "asApproximateFloat",
                Double.class,
                amount -> amount.value().doubleValue());
        method(
                Amount.class,
                "add",
                Amount.class,
                Amount.class,
                (one, other) -> new Amount(one.value().add(other.value())));
        method(
                Amount.class,
                "sub",
                Amount.class,
                Amount.class,
                (one, other) -> new Amount(one.value().subtract(other.value())));
        method(
                Amount.class,
                "add",
                Long.class,
                Amount.class,
                (one, other) -> new Amount(one.value().add(BigDecimal.valueOf(other))));
        method(
                Amount.class,
                "sub",
                Long.class,
                Amount.class,
                (one, other) -> new Amount(one.value().subtract(BigDecimal.valueOf(other))));
    }

    private void addVersions() {
        fromText("semver", SemanticVersion.class, SemanticVersion::parse);
        fromText("isSemver", Boolean.class, SemanticVersion::isValid);
        comparisons(SemanticVersion.class);
        method(SemanticVersion.class, "major", Long.class, SemanticVersion::major);
        method(SemanticVersion.class, "minor", Long.class, SemanticVersion::minor);
        method(SemanticVersion.class, "patch", Long.class, SemanticVersion::patch);
    }

    private <T extends Comparable<T>> void comparisons(Class<T> type) {
        method(type, "compareTo", type, Long.class, (one, other) -> (long) Integer.signum(one.compareTo(other)));
        method(type, "isGreaterThan", type, Boolean.class, (one, other) -> one.compareTo(other) > 0);
        method(type, "isLessThan", type, Boolean.class, (one, other) -> one.compareTo(other) < 0);
    }

    private void fromText(String name, Class<?> result, CelFunctionOverload.Unary<String> body) {
        declare(
                name,
                CelOverloadDecl.newGlobalOverload(name, typeOf(result), SimpleType.STRING),
                CelFunctionBinding.from(name, String.class, body));
    }

    private <T> void method(Class<T> type, String name, Class<?> result, CelFunctionOverload.Unary<T> body) {
        String id = type.getSimpleName() + "_" + name;
        declare(
                name,
                CelOverloadDecl.newMemberOverload(id, typeOf(result), typeOf(type)),
                CelFunctionBinding.from(id, type, body));
    }

    private <T, A> void method(
            Class<T> type, String name, Class<A> argument, Class<?> result, CelFunctionOverload.Binary<T, A> body) {
        String id = type.getSimpleName() + "_" + name + "_" + argument.getSimpleName();
        declare(
                name,
                CelOverloadDecl.newMemberOverload(id, typeOf(result), typeOf(type), typeOf(argument)),
                CelFunctionBinding.from(id, type, argument, body));
    }

    private void declare(String name, CelOverloadDecl overload, CelFunctionBinding binding) {
        cel.addFunctionDeclarations(CelFunctionDecl.newFunctionDeclaration(name, overload))
                .addFunctionBindings(binding);
    }

    private static CelType typeOf(Class<?> type) {
        return Objects.requireNonNull(TYPES.get(type));
    }
}
