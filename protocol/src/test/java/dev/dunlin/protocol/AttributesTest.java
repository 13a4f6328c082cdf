package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AttributesTest {
    private static Object value(String text) {
        return Attributes.typed(List.of("key=" + text)).getOrDefault("key", "missing");
    }

    @Test
    void valuesGetTheirTypes() {
        assertThat(value("-12")).isEqualTo(-12L);
        assertThat(value("0.0005")).isEqualTo(0.0005);
        assertThat(value("20.0")).isEqualTo(20.0);
        assertThat(value("1.5G")).isEqualTo(3L << 29);
        assertThat(value("8gb")).isEqualTo(8L << 30);
        assertThat(value("false")).isEqualTo(false);
        assertThat(value("'12'")).isEqualTo("12");
        assertThat(value("[]")).isEqualTo(List.of());
        assertThat(value("[a b, 2, 'c,d' ,1.10]")).isEqualTo(List.of("a b", 2L, "c,d", "1.10"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.10", "007", "1.2.3", "1e5", "+49", "-0", "9223372036854775808", "10m", "NaN", "a=b", ""})
    void whatANumberWouldChangeStaysText(String text) {
        assertThat(value(text)).isEqualTo(text);
    }

    @Test
    void aReadingIsANumberWhateverItsLastDigit() {
        assertThat(Attributes.sensed("# now\r\nheat = 40.50\r\n\nid=007\ncuda='12.10'"))
                .isEqualTo(Map.of("heat", 40.5, "id", "007", "cuda", "12.10"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"site", "=lab", "cpus=4", "speed=9", "my-site=a", "a=[b", "a=[b,,c]", "a=[[b]]", "a=1\na=2"})
    void mistakesAreRefused(String text) {
        assertThatThrownBy(() -> Attributes.typed(text.lines().toList())).isInstanceOf(DunlinException.class);
    }
}
