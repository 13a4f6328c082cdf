package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Explanation;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExplainTest {
    private final TestPool pool = TestPool.simulated();

    @BeforeEach
    void threeAgents() {
        pool.agent("a", Resources.of(4, 0, Map.of("gpu", 1L)), Map.of("site", "north"), null, null);
        pool.agent("b", 2, Map.of("site", "south"));
        pool.agent("c", 2, Map.of("site", "south"));
    }

    private Explanation impossible(Options.Builder options) {
        long job = pool.submit(1, SECOND, options);
        List<String> warnings = pool.core().warnings(job, pool.now());
        pool.settle();
        Explanation why = pool.explain(job);
        assertThat(why.verdict()).isEqualTo(Explanation.Verdict.IMPOSSIBLE);
        assertThat(warnings).singleElement().asString().contains(why.advice());
        return why;
    }

    @Test
    void aMisspeltAttributeIsNamedWithEachClausesCount() {
        Explanation why = impossible(task().require("agent.cpus >= 4 && agent.stie == 'north'"));
        assertThat(why.agents()).isEqualTo(3);
        assertThat(why.eligible()).isZero();
        assertThat(why.obstacles()).map(Explanation.Obstacle::agents).containsExactly(2, 3);
        assertThat(why.advice()).singleElement().asString().contains("None has the attribute 'stie'", "'site'");
    }

    @Test
    void aMisspeltResourceOrAgentGetsAHint() {
        assertThat(impossible(task().resource("gpus", 1)).advice())
                .singleElement()
                .asString()
                .contains("no agent offers any", "'gpu'");
        assertThat(impossible(task().on("e")).advice())
                .singleElement()
                .asString()
                .contains("No connected agent is named e.");
    }

    @Test
    void tooManyCpusAreComparedWithTheLargestAgent() {
        assertThat(impossible(task().cpus(8)).advice())
                .containsExactly("Each task needs 8 CPUs; the largest agent has 4 CPUs. Lower --cpus or add an agent.");
    }

    @Test
    void conditionsThatNoAgentMeetsTogetherAreListed() {
        assertThat(impossible(task().cpus(4).require("agent.site == 'south'")).advice())
                .singleElement()
                .asString()
                .contains("no agent meets all", "south", "4 CPUs");
    }

    @Test
    void aBusyPoolShowsOnlyWhatCompetesForTheSameAgents() {
        long first = pool.submit(10, HOUR, task().require("agent.site == 'south'"));
        pool.submit(10, HOUR, task().on("a"));
        long job = pool.submit(1, HOUR, task().require("agent.site == 'south'"));
        assertThat(pool.core().warnings(job, pool.now())).isEmpty();
        pool.settle();
        Explanation why = pool.explain(job);
        assertThat(why.verdict()).isEqualTo(Explanation.Verdict.BUSY);
        assertThat(why.eligible()).isEqualTo(2);
        assertThat(why.ahead()).containsExactly(new Explanation.Ahead(first, "ann", 0, 6));
        assertThat(why.advice()).singleElement().asString().contains("--priority");
    }
}
