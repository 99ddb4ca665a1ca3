package dev.outrigger.kubernetes.cel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Device.Attribute;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.Labels;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CelSelectorTest {
    private static final Device GPU = Device.of(
            "gpu.io",
            Map.of(
                    "model", new Attribute(Attribute.Type.STRING, "A100"),
                    "cores", new Attribute(Attribute.Type.INT, "108"),
                    "shared", new Attribute(Attribute.Type.BOOL, "true"),
                    "firmware", new Attribute(Attribute.Type.VERSION, "1.10.0-rc.2"),
                    "bus.io/root", new Attribute(Attribute.Type.STRING, "pci0")),
            Labels.of("memory", "40Gi"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            device.driver == 'gpu.io'                                               ; true
            device.attributes['gpu.io'].model.lowerAscii().startsWith('a1')         ; true
            device.attributes['gpu.io'].cores > 107.5                               ; true
            device.attributes['gpu.io'].shared                                      ; true
            device.attributes['bus.io'].root == 'pci1'                              ; false
            has(device.attributes['other.io'].model)                                ; false
            'other.io' in device.attributes                                         ; false
            device.attributes['gpu.io'].?colour.orValue('red') == 'red'             ; true
            device.capacity['gpu.io'].memory == quantity('40960Mi')                 ; true
            device.capacity['gpu.io'].memory.isGreaterThan(quantity('42G'))         ; true
            device.capacity['gpu.io'].memory.sub(quantity('40Gi')).sign() == 0      ; true
            device.attributes['gpu.io'].firmware.isGreaterThan(semver('1.9.0'))     ; true
            device.attributes['gpu.io'].firmware.isLessThan(semver('1.10.0'))       ; true
            device.attributes['gpu.io'].firmware.isLessThan(semver('1.10.0-rc.10')) ; true
            cel.bind(gpu, device.attributes['gpu.io'], gpu.firmware.minor() == 10)  ; true
            """)
    void aSelectorIsEvaluatedAsInKubernetes(String expression, boolean matches) {
        assertThat(new CelSelector(expression).matches(GPU)).isEqualTo(matches);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            device.driver ==                                          ; does not compile
            machine.driver == 'gpu.io'                                ; does not compile
            device.attributes['gpu.io'].colour == 'red'               ; fails on a device of gpu.io
            device.capacity['gpu.io'].memory == quantity('lots')      ; fails on a device of gpu.io
            device.attributes['gpu.io'].cores                         ; gives neither true nor false
            """)
    void aBadSelectorIsQuotedWithItsFault(String expression, String fault) {
        assertThatThrownBy(() -> new CelSelector(expression).matches(GPU))
                .isInstanceOf(DeviceSelector.Failure.class)
                .hasMessageContainingAll(expression, fault);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            device.attributes['gpu.io'].model == 'A100'
            has(device.attributes['gpu.io'].cores)
            'bus.io' in device.attributes
            size(device.attributes['gpu.io']) > 1
            device.attributes.exists(domain, has(device.attributes[domain].root))
            device.capacity['gpu.io'].memory == quantity('40Gi')
            """)
    void oneDevicesVerdictIsNotTakenForThatOfADifferentOne(String expression) {
        CelSelector selector = new CelSelector(expression);
        Device other = Device.of(
                "gpu.io",
                Map.of("gpu.io/model", new Attribute(Attribute.Type.STRING, "L4")),
                Labels.of("memory", "24Gi"));

        assertThat(Stream.of(other, GPU, other, GPU).map(selector::matches)).containsExactly(false, true, false, true);
    }

    @Test
    void aSelectorThatCostsTooMuchIsStoppedAndNotRunAgain() {
        CelSelector costly = new CelSelector("[0,1,2,3,4,5,6,7,8,9].all(x, ".repeat(12) + "true" + ")".repeat(12));

        assertThatThrownBy(() -> costly.matches(GPU)).hasMessageContaining("costs too much");
        assertThat(costly.problem().orElseThrow()).contains("costs too much");
    }

    @Test
    void anExpressionBeyondKubernetesLimitIsRefusedAndQuotedInPart() {
        assertThat(new CelSelector("true && ".repeat(2000) + "true").problem().orElseThrow())
                .contains("does not compile")
                .hasSizeLessThan(400);
    }
}
