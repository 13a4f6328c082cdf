package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dunlin.core.job.Job;
import dev.dunlin.core.prediction.Host;
import dev.dunlin.core.prediction.Prediction;
import dev.dunlin.core.prediction.Predictions;
import dev.dunlin.core.prediction.Records;
import dev.dunlin.core.prediction.Work;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Description;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LearningTest {
    private final TestPool pool = TestPool.simulated();

    private Predictions predictions() {
        return pool.core().predictions();
    }

    private long learnt(long job) {
        return predictions().runs(Work.of(pool.terms(job), 0));
    }

    @Test
    void everyLongTaskIsLearntAndFewQuickOnes() {
        pool.agent("a", 8);
        long slow = pool.submit(400, SECOND, task().user("ann"));
        pool.finish(slow, HOUR);
        long quick = pool.submit(2000, 4, task().user("bob"));
        pool.finish(quick, HOUR);

        assertThat(learnt(slow)).isEqualTo(400);
        assertThat(learnt(quick)).isBetween(32L, 50L);
    }

    @Test
    void aTaskOnSeveralNodesCountsOnceAndOneThatWasCutShortNotAtAll() {
        pool.agent("a", 1);
        pool.agent("b", 1);
        long gang = pool.submit(1, 5 * SECOND, task().nodes(2));
        pool.finish(gang, HOUR);
        assertThat(learnt(gang)).isEqualTo(1);

        long cancelled = pool.submit(2, HOUR, task());
        pool.run(2 * SECOND);
        pool.cancel(cancelled);
        pool.finish(cancelled, HOUR);
        assertThat(learnt(gang)).isEqualTo(1);
    }

    @Test
    void theAgentsOfEmbeddedRunsAreOneMachine() {
        for (int job = 1; job <= 2; job++) {
            var profile = new AgentProfile("local-" + job, "1", Resources.of(1, 0, Map.of()), job, 1, null, null, null);
            pool.core().handle(new Event.AgentJoined(new FromAgent.Hello(profile, Map.of(), List.of())), 1);
        }

        assertThat(pool.core().agents()).hasSize(2);
        assertThat(pool.core().agents().stream()
                        .map(agent -> Host.of(agent).name())
                        .distinct())
                .hasSize(1);
    }

    @Test
    void aJobIsPredictedByItsTasksThatAreStillToRun() {
        predictions().consult(new Records() {
            @Override
            public Description describe(long job, int task) {
                return new Description("work", 0, Map.of("index", (double) task));
            }
        });
        pool.agent("a", 1);
        long id = pool.submit(100, (_, task) -> new FakeAgent.Outcome(task * SECOND, null), task());
        pool.run(20 * 21 / 2 * SECOND + 1);
        Job job = pool.core().job(id).orElseThrow().job();

        Prediction rest = predictions().of(job);
        assertThat(rest.basis()).isEqualTo("regression");
        assertThat(rest.medianMillis()).isCloseTo(60 * SECOND, withinPercentage(10));
        assertThat(rest.upperMillis()).isCloseTo(92 * SECOND, withinPercentage(15));
        assertThat(predictions().of(job, 90, null).medianMillis()).isCloseTo(90 * SECOND, withinPercentage(2));
    }
}
