package dev.dunlin.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormulaTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "1 / 2; 0.5",
                "2 + n * -3; -22",
                "n * log2(n); 24",
                "ceil(log2(512M)); 29",
                "pow(n, 1 / 3) + 1e3; 1002",
                "n > 4 && !(n == 9) ? min(n, 5) : 0; 5",
                "side(12) * 10 + side(7); 31",
                "n % 3 + 4K; 4098"
            })
    void everyValueIsAFraction(String text, double expected) {
        assertThat(Formula.of(text).value(Map.of("n", 8.0))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "n ^ 2; pow(n, 3)",
                "n ** 2; pow(n, 3)",
                "sqr(n); Did you mean 'sqrt'?",
                "pow(n); takes two numbers",
                "agent.speed; numbers, names and functions",
                "[1, 2].all(x, x > 0); numbers, names and functions",
                "2 * (n; column"
            })
    void mistakesAreNamed(String text, String message) {
        assertThatThrownBy(() -> Formula.of(text))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(message);
    }

    @Test
    void nestingIsBounded() {
        assertThatThrownBy(() -> Formula.of("(".repeat(900) + "1" + ")".repeat(900)))
                .isInstanceOf(DunlinException.class);
    }
}
