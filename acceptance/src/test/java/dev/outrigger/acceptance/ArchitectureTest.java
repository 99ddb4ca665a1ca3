package dev.outrigger.acceptance;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines between the modules, and the purity of the decision. */
class ArchitectureTest {
    private static final String ROOT = "dev.outrigger.";

    /** What each package may use, besides itself and the engine. */
    private static final Map<String, String> MAY_USE = new TreeMap<>(Map.ofEntries(
            Map.entry("engine", ""),
            Map.entry("kubernetes", ""),
            Map.entry("simulator", ""),
            Map.entry("testbed", ""),
            Map.entry("oci", ""),
            Map.entry("runtime", "kubernetes"),
            Map.entry("groups.aws", ""),
            Map.entry("groups.gke", ""),
            Map.entry("groups.oci", "oci"),
            Map.entry("groups.machineapi", "kubernetes"),
            Map.entry("store.file", ""),
            Map.entry("store.dynamodb", ""),
            Map.entry("store.ocinosql", "oci"),
            Map.entry("function.aws", "kubernetes runtime groups.aws groups.gke groups.machineapi store.dynamodb"),
            Map.entry("function.oci", "kubernetes runtime oci groups.oci groups.machineapi store.ocinosql"),
            Map.entry("cli", "kubernetes runtime simulator oci groups store")));

    /** The engine's packages, each with the next ones below it. A package may use all that lie below it, and no other. */
    private static final Map<String, String> ENGINE_LAYERS = Map.ofEntries(
            Map.entry("model", ""),
            Map.entry("explain", "model"),
            Map.entry("config", "explain"),
            Map.entry("cloud", "config"),
            Map.entry("state", "config"),
            Map.entry("devices", "model"),
            Map.entry("scheduling", "devices"),
            Map.entry("cluster", "cloud state devices"),
            Map.entry("snapshot", "cluster scheduling"),
            Map.entry("provisioning", "snapshot"),
            Map.entry("disruption", "snapshot"),
            Map.entry("lifecycle", "cluster"),
            Map.entry("method", "provisioning disruption lifecycle"),
            Map.entry("plan", "method"),
            Map.entry("report", "plan"),
            Map.entry("ports", "cloud state"),
            Map.entry("execution", "plan ports"),
            Map.entry("history", "report"),
            Map.entry("scan", "execution history"));

    /** Calls that read the clock, the machine or an unseeded generator, as {@code Class.method}. */
    private static final String IMPURE = String.join(
            "|",
            "java\\.time\\.\\w+\\.(now|system\\w*)",
            "java\\.lang\\.System\\.(?!arraycopy).*",
            "java\\.lang\\.(Thread|Runtime|ProcessBuilder)\\..*",
            "java\\.lang\\.Math\\.random",
            "java\\.util\\.(UUID\\.randomUUID|Locale\\.getDefault|Date\\..*)",
            "java\\.(security\\.SecureRandom|util\\.concurrent\\.ThreadLocalRandom)\\..*",
            "java\\..*\\.parallel",
            ".*\\.parallelStream");

    private static final DescribedPredicate<JavaClass> OUTPUT_MODULES =
            resideInAnyPackage(packages(Stream.of("cli", "runtime", "kubernetes")));

    private static JavaClasses product;

    /** From the modules' folders, since the two functions are on no one class path. */
    @BeforeAll
    static void importModules() throws IOException {
        // The rules need only the names of libraries' classes, and reading the SDKs' takes long.
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        try (Stream<Path> folders =
                Files.find(Programs.projectRoot(), 4, (path, attributes) -> path.endsWith("target/classes"))) {
            product = new ClassFileImporter().importPaths(folders.toList());
        }
    }

    @Test
    void everyClassBelongsToAModuleThatHasItsLinesDrawn() {
        classes()
                .should()
                .resideInAnyPackage(packages(MAY_USE.keySet().stream()))
                .check(product);
    }

    @Test
    void modulesUseOnlyWhatLiesBelowThem() {
        MAY_USE.forEach((module, below) -> {
            String[] allowed = packages(
                    Stream.of(("engine " + module + " " + below).strip().split(" ")));
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + module + "..")
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(ROOT + ".").and(not(resideInAnyPackage(allowed))))
                    .allowEmptyShould(true)
                    .check(product);
        });
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(product);
    }

    @Test
    void theEnginesPackagesUseOnlyWhatLiesBelowThem() {
        classes()
                .that()
                .resideInAPackage(ROOT + "engine..")
                .should()
                .resideInAnyPackage(packages(ENGINE_LAYERS.keySet().stream().map(layer -> "engine." + layer)))
                .check(product);
        for (String layer : ENGINE_LAYERS.keySet()) {
            String[] allowed = packages(atOrBelow(layer).map(below -> "engine." + below));
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + "engine." + layer + "..")
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(ROOT + ".").and(not(resideInAnyPackage(allowed))))
                    .check(product);
        }
    }

    @Test
    void noReasonCodeSteersTheEngine() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + "engine..")
                .and()
                .resideOutsideOfPackages(ROOT + "engine.explain", ROOT + "engine.report", ROOT + "engine.history")
                .should()
                .accessTargetWhere(describe(
                        "reads a reason's code",
                        access -> access.getTargetOwner().isEquivalentTo(Reason.class)
                                && access.getName().equals("code")))
                .check(product);
    }

    @Test
    void outputsReadTheReportAndNotThePlan() {
        // These two read or show the stored state.
        noClasses()
                .that(OUTPUT_MODULES)
                .and()
                .haveNameNotMatching(".*\\.(StatusText|Format1Migration)(\\$.*)?")
                .should()
                .dependOnClassesThat(belongToAnyOf(Plan.class, Command.class, Removal.class, Resize.class))
                .check(product);
    }

    @Test
    void aNewCommandReasonNeedsNoChangeInAnyOutput() {
        noClasses()
                .that(OUTPUT_MODULES.or(resideInAnyPackage(ROOT + "engine.report")))
                .and()
                .haveNameNotMatching(".*\\.Format1Migration(\\$.*)?")
                .should()
                .accessFieldWhere(describe(
                        "is a command reason", access -> access.getTargetOwner().isEquivalentTo(CommandReason.class)))
                .check(product);
    }

    @ParameterizedTest
    @CsvSource({
        "software.amazon.., groups.aws store.dynamodb function.aws cli",
        "com.oracle.bmc.., oci groups.oci store.ocinosql function.oci cli",
        "com.google.auth.., groups.gke function.aws cli"
    })
    void aCloudsSdkStaysInThatCloudsModules(String sdk, String modules) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(Stream.of(modules.split(" "))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(sdk)
                .check(product);
    }

    @Test
    void theEngineNeedsOnlyTheJdkAndACronParser() {
        classes()
                .that()
                .resideInAPackage(ROOT + "engine..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(ROOT + "engine..", "java..", "org.jspecify..", "com.cronutils..")
                .check(product);
    }

    @Test
    void theEngineDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + "engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.io..", "java.net..", "java.nio.file..", "java.nio.channels..", "java.util.logging..")
                .check(product);
    }

    @Test
    void onlyTheScanReachesTheClockTheMachineOrThePorts() {
        var acting = resideInAnyPackage(packages(Stream.of("engine.scan", "engine.execution", "engine.ports")));
        var deciding = resideInAnyPackage(ROOT + "engine..").and(not(acting));

        noClasses()
                .that(deciding)
                .should()
                .accessTargetWhere(describe("is impure", ArchitectureTest::isImpure))
                .check(product);
        noClasses()
                .that(deciding)
                .should()
                .dependOnClassesThat(acting)
                .orShould()
                .dependOnClassesThat(belongToAnyOf(Clock.class))
                .check(product);
    }

    private static Stream<String> atOrBelow(String layer) {
        return Stream.concat(
                Stream.of(layer),
                Stream.of(ENGINE_LAYERS.get(layer).split(" "))
                        .filter(below -> !below.isEmpty())
                        .flatMap(ArchitectureTest::atOrBelow));
    }

    private static boolean isImpure(JavaAccess<?> access) {
        return (access.getTargetOwner().getName() + "." + access.getName()).matches(IMPURE)
                || access.getTarget()
                        .getFullName()
                        .matches(
                                "java\\.util\\.(\\w*Random\\.<init>\\(\\)|Collections\\.shuffle\\(java\\.util\\.List\\))");
    }

    private static String[] packages(Stream<String> modules) {
        return modules.map(module -> ROOT + module + "..").toArray(String[]::new);
    }
}
