package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AgentFactsTest {
    @Test
    void theProfileOverridesWhatIsReported() {
        AgentProfile profile =
                new AgentProfile("a", "first", Resources.of(2, 100, Map.of("gpu", 1L)), 0, 1, null, null, null);

        assertThat(AgentFacts.of(profile, Map.of("cpus", 64, "name", "b", "site", "lab")))
                .isEqualTo(Map.of(
                        "name",
                        "a",
                        "cpus",
                        2.0,
                        "memory",
                        100L,
                        "gpus",
                        1L,
                        "resources",
                        Map.of("gpu", 1L),
                        "site",
                        "lab"));
    }

    @Test
    void numbersBecomeLongsAndDoublesAndKeepTheirValue() {
        assertThat(AgentFacts.check(Map.of(
                        "a",
                        1,
                        "b",
                        0.5f,
                        "c",
                        List.of(2, "x", true),
                        "d",
                        new BigDecimal("2.5"),
                        "e",
                        BigInteger.TEN.pow(30))))
                .isEqualTo(Map.of("a", 1L, "b", 0.5, "c", List.of(2L, "x", true), "d", 2.5, "e", 1e30));
    }

    @Test
    void whatNoExpressionCouldUseIsRefused() {
        Map<String, Object> many = new TreeMap<>();
        IntStream.rangeClosed(0, Limits.FACTS).forEach(i -> many.put("f" + i, i));
        List<Map<String, Object>> bad = List.of(
                many,
                Map.of("two-words", 1),
                Map.of("1st", 1),
                Map.of("in", 1),
                Map.of("a", "x".repeat(Limits.FACT_CHARS + 1)),
                Map.of("a", Collections.nCopies(Limits.FACT_ITEMS + 1, 1)),
                Map.of("a", List.of(List.of(1))),
                Map.of("a", Map.of()));

        for (Map<String, Object> facts : bad) {
            assertThatThrownBy(() -> AgentFacts.check(facts), "%s", facts.keySet())
                    .isInstanceOf(DunlinException.class);
        }
    }
}
