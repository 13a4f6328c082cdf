package dev.dunlin.expression;

import static dev.dunlin.expression.ExpressionTest.TASK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.protocol.AgentFacts;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Expressions and facts that are within the limits, and as costly as they can be made. */
class CostTest {
    private static final Map<String, Object> AGENT = AgentFacts.check(Map.of(
            "s", "a".repeat(Limits.FACT_CHARS),
            "n", IntStream.range(0, Limits.FACT_ITEMS).boxed().toList(),
            "w",
                    IntStream.range(0, Limits.FACT_ITEMS)
                            .mapToObj(i -> "package-" + i)
                            .toList(),
            "l", Collections.nCopies(Limits.FACT_ITEMS, "a".repeat(Limits.FACT_CHARS))));

    private static String times(int count, String part, String between) {
        return String.join(between, Collections.nCopies(count, part));
    }

    /** Each would be true if it ran to its end. */
    static Stream<String> costly() {
        String sum = times(12, "(" + times(15, "s", "+") + ")", "+");
        return Stream.of(
                "agent.n.all(a, agent.n.all(b, true))",
                "agent.n.all(a, agent.n.all(b, true)) || true",
                "agent.n.all(a, size(" + times(40, "agent.n", "+") + ") > 0)",
                "[agent.s].all(s, [" + sum + "].all(s, size(" + sum + ") > 0))",
                "[bytes(agent.s)].all(s, [" + sum + "].all(s, size(" + sum + ") > 0))",
                "[agent.n].all(s, [" + sum + "].all(s, size(" + sum + ") > 0))",
                "[[" + times(50, "agent.n", ",") + "]].all(a, [[" + times(200, "a", ",") + "]].all(b, ["
                        + times(200, "b", ",") + "] != []))",
                "agent.n.all(a, agent.s in agent.l)",
                "agent.n.all(a, !(agent.s + agent.s + agent.s).contains(agent.s + 'b'))",
                "agent.n.all(a, agent.s.matches('(a?){100}a{9}$'))",
                "agent.n.all(a, " + times(150, "agent.x", "||") + " || true)",
                "agent.n.all(a, " + times(200, "a/0>0", "||") + " || true)");
    }

    @ParameterizedTest
    @MethodSource("costly")
    void anEvaluationThatTakesTooManyStepsHasNoValue(String text) {
        assertThat(Expression.of(text).value(AGENT, TASK)).isNaN();
    }

    static Stream<String> ordinary() {
        return Stream.of(
                "agent.s in agent.l",
                "agent.n.exists(a, a == 999)",
                "agent.w.exists(a, a.contains('-999'))",
                "agent.w.exists(a, a.matches('^p.*-999$'))",
                "'" + "a".repeat(1990) + "' != ''",
                times(300, "true", "&&"));
    }

    @ParameterizedTest
    @MethodSource("ordinary")
    void theLargestFactsCanBeSearched(String text) {
        assertThat(Expression.of(text).holds(AGENT, TASK)).isTrue();
    }

    static Stream<String> refused() {
        return Stream.of(
                "agent.s.matches('(((a{1000}){1000}){1000}){1000}')",
                "matches(agent.s, '((a{1,999}){999,}){999}')",
                "agent.s.matches('a{600}')",
                "agent.s.matches('(?i)\u1c80')",
                "agent.s.matches('((a{1000}){1000})' + '{1000}')",
                "agent.n.all(a, agent.n.all(b, agent.n.all(c, true)))",
                "(".repeat(990) + "true" + ")".repeat(990),
                "[".repeat(990) + "]".repeat(990),
                times(990, "1", "+") + " > 0",
                "agent" + ".a".repeat(990),
                "true".repeat(501));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void whatCouldNotBeBoundedIsRefused(String text) {
        assertThatThrownBy(() -> Expression.of(text)).isInstanceOf(DunlinException.class);
    }
}
