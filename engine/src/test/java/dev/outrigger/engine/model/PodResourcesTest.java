package dev.outrigger.engine.model;

import static dev.outrigger.engine.fixture.Situation.resources;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PodResourcesTest {
    private static final Resources NONE = Resources.NONE;

    static Stream<Arguments> sums() {
        return Stream.of(
                Arguments.of("containers add up", pod(List.of(asks("1"), asks("500m")), List.of(), false), 1500),
                Arguments.of(
                        "the largest init container counts if it is larger",
                        pod(List.of(asks("1")), List.of(asks("2"), asks("3")), false),
                        3000),
                Arguments.of(
                        "a sidecar runs beside later init containers only",
                        pod(List.of(asks("100m")), List.of(asks("1200m"), sidecar("500m"), asks("1")), false),
                        1500),
                Arguments.of(
                        "a limit stands in for a missing request",
                        pod(List.of(new PodResources.Container(NONE, cpu("2"), false, NONE)), List.of(), false),
                        2000),
                Arguments.of(
                        "a request of zero is not missing",
                        pod(List.of(new PodResources.Container(cpu("0"), cpu("2"), false, NONE)), List.of(), false),
                        0),
                Arguments.of(
                        "a shrinking container holds its old size",
                        pod(List.of(resizing("2", "1")), List.of(), false),
                        2000),
                Arguments.of(
                        "a growing container claims its new size",
                        pod(List.of(resizing("1", "2")), List.of(), false),
                        2000),
                Arguments.of(
                        "unless the kubelet has refused it", pod(List.of(resizing("1", "2")), List.of(), true), 1000),
                Arguments.of(
                        "overhead comes on top of pod-level requests",
                        new PodResources(
                                List.of(asks("1")), List.of(), cpu("250m"), cpu("2"), NONE, Resources.NONE, false),
                        2250));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void sums(String name, PodResources pod, long millicores) {
        assertThat(pod.total().cpu()).as(name).isEqualTo(millicores);
    }

    private static PodResources pod(
            List<PodResources.Container> containers, List<PodResources.Container> init, boolean infeasible) {
        return new PodResources(containers, init, NONE, NONE, NONE, Resources.NONE, infeasible);
    }

    private static PodResources.Container asks(String cpu) {
        return new PodResources.Container(cpu(cpu), NONE, false, NONE);
    }

    private static PodResources.Container sidecar(String cpu) {
        return new PodResources.Container(cpu(cpu), NONE, true, NONE);
    }

    private static PodResources.Container resizing(String from, String to) {
        return new PodResources.Container(cpu(to), NONE, false, cpu(from));
    }

    private static Resources cpu(String amount) {
        return resources("cpu=" + amount);
    }
}
