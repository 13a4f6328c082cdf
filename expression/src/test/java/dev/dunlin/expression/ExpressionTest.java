package dev.dunlin.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    static final TaskFacts TASK =
            new TaskFacts("builds", "make", 5, Resources.of(0.5, 1L << 30, Map.of("gpu", 1L)), 1, 5_400_000, false);

    private static final Map<String, Object> AGENT = AgentFacts.of(
            new AgentProfile("a1", "first", Resources.of(4, 3L << 29, Map.of("gpu", 2L)), 0, 1, null, null, null),
            Map.of(
                    "os",
                    "linux",
                    "site",
                    "lab",
                    "rack",
                    7,
                    "load",
                    0.5,
                    "ssd",
                    true,
                    "tags",
                    List.of("fast", "new"),
                    "versions",
                    List.of(11, 12.5)));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "agent.memory == 1.5G && agent.memory == 1536M && agent.memory < 2GiB && agent.memory > 1gb",
                "task.timeLimit == 1h30m && task.timeLimit == 90min && task.timeLimit == 5400 && 500ms == 0.5",
                "0x1B == 27 && 1e3 == 1000.0 && 1.5e-1 < 1.0 && size('8G') == 2",
                "agent.cpus == 4 && agent.cpus == 4.0 && agent.rack == 7.0 && agent.rack > 6.5",
                "agent.cpus * 2 - agent.load == 7.5 && agent.rack + 0.5 == 7.5 && 1 / agent.load == 2",
                "agent.cpus % 2 == 0 && agent.rack % 2 == 1",
                "agent.rack / 2 == 3 && agent.rack / 2.0 == 3.5",
                "agent.cpus in [2, 4] && agent.rack in [7.0] && 11.0 in agent.versions",
                "'fast' in agent.tags && size(agent.tags) == 2 && agent.tags[1] == 'new'",
                "agent.tags.exists(t, t.startsWith('fa')) && agent.versions.all(v, v > 10)",
                "has(agent.site) && !has(agent.room) && has(agent.os) && !has(agent.arch)",
                "!has(agent.room) || agent.room == 1",
                "agent.room == 1 || agent.ssd",
                "agent.arch == 'x' || agent.ssd",
                "agent.resources.gpu == 2 && agent.gpus >= task.gpus && !has(task.resources.fpga) && task.resources['gpu'] == 1",
                "task.user == 'builds' && task.program == \"make\" && task.priority == 5 && task.cpus == 0.5 && !task.preemptible",
                "agent.name.matches('^a[0-9]{1,3}$') && agent.site.matches('(?i)LAB') && agent.site.contains('ab')",
                "size(r'\\d') == 2 && size('8G') == 2 && size('''it's 8G''') == 7 && size('a//b') == 4",
                "agent.ssd\n  && agent.rack == 7"
            })
    void holdsAsDoesEachOfItsClauses(String text) {
        Expression.checkCondition("It", text);

        assertThat(Expression.of(text).clauses()).allMatch(clause -> clause.holds(AGENT, TASK));
        assertThat(Expression.of(text).holds(AGENT, TASK)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "agent.room == 1",
                "agent.room != 1",
                "!(agent.room == 1)",
                "agent.arch != 'x'",
                "!(agent.arch == 'x')",
                "agent.site > 3",
                "agent.site",
                "agent.tags[5] == 'x'",
                "agent.rack / 0 == 1",
                "agent.memory * 1P > 0",
                "agent.resources.fpga > 0",
                "agent.rack.exists(x, true)"
            })
    void whatHasNoValueDoesNotMatch(String text) {
        assertThat(Expression.of(text).holds(AGENT, TASK)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "agent.cpus - agent.load; 3.5",
                "-agent.load; -0.5",
                "agent.ssd; 1",
                "agent.site == 'x'; 0",
                "agent.ssd ? 10 : 0; 10",
                "agent.room; NaN",
                "agent.site; NaN",
                "agent.cpus / 0; NaN"
            })
    void aPreferenceIsANumber(String text, double expected) {
        Expression.checkPreference("It", text);

        assertThat((Object) Expression.of(text).value(AGENT, TASK)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "agent.cpus = 4; 12; Compare with ==",
                "agent.memory > 8G and agent.ssd; 19; Write &&",
                "agent.ssd & agent.ssd; 11; Write &&",
                "agent.memory > 8G && cpus > 1; 22; agent.cpus",
                "agent.site == lab; 15; quotes",
                "agent.site == 'lab; 15; not closed",
                "agent.site == ‘lab’; 15; straight quotes",
                "agent.memory > 8m; 16; 8M for megabytes",
                "agent.memory > 8 G; 18; no space",
                "agent.memory > 8Q; 16; neither a size",
                "agent.memory > '8G'; 1; without quotes",
                "'😀' == 'x' || 1G > 2 || task.usr == 'x'; 25; Did you mean 'user'?",
                "agnet.cpus > 1; 1; Did you mean 'agent'?",
                "agent.cpus > 1 &&; 18; cannot be read",
                "agent['cpus'] > 1; 1; as in agent.cpus",
                "agent.name > 3; 12; > does not work on (string, int)",
                "agent.name.lower() == 'x'; 17; no function 'lower'",
                "agent.tags.filter(t, true) == []; 18; no function 'filter'",
                "has(task.user); 5; always has",
                "(agent.ssd ? 1 : 0.5) > 0; 12; 1.0",
                "agent.ssd // fast; 11; comments",
                "agent.name.matches('('); 20; not a regular expression",
                "agent.name.matches(agent.site); 19; in quotes"
            })
    void aMistakeHasAPositionAndAHint(String text, int column, String hint) {
        assertThatThrownBy(() -> Expression.checkCondition("It", text))
                .isInstanceOf(DunlinException.class)
                .hasMessageStartingWith("It has a mistake at column " + column + ".")
                .hasMessageContaining(hint)
                .hasMessageEndingWith("\n  " + text + "\n  " + " ".repeat(column - 1) + "^");
    }

    @Test
    void theWrongKindOfResultIsRefused() {
        assertThatThrownBy(() -> Expression.checkCondition("It", "8G")).hasMessageContaining("true or false");
        assertThatThrownBy(() -> Expression.checkCondition("It", "agent.gpus")).hasMessageContaining("true or false");
        assertThatThrownBy(() -> Expression.checkPreference("It", "agent.name")).hasMessageContaining("a number");
        assertThatThrownBy(() -> Expression.checkCondition("It", " ")).hasMessageContaining("1 to 2000");
    }

    @Test
    void itKnowsEveryFactThatItReads() {
        assertThat(Expression.of("has(agent.a) && agent.b.exists(x, x == agent.os) && .agent.c == task.cpus")
                        .facts())
                .containsExactly("a", "b", "c", "os");
    }

    @Test
    void onlyTheOutermostConjunctionIsSplit() {
        assertThat(Expression.of("agent.a && (agent.b && agent.c) && agent.d == '&&'")
                        .clauses())
                .map(Expression::toString)
                .containsExactly("agent.a", "(agent.b && agent.c)", "agent.d == '&&'");
        assertThat(Expression.of("agent.a && agent.b || agent.c").clauses()).hasSize(1);
    }
}
