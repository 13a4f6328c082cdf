package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.LEASE;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Counts;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LifecycleTest {
    private final TestPool pool = TestPool.live();

    @Test
    void retriesBackOffAndAManualRetryRestoresThem() {
        pool.agent("a", 1);
        long job = pool.submit(1, (_, _) -> new FakeAgent.Outcome(SECOND, Cause.EXIT), task().retries(2));
        pool.finish(job, MINUTE);
        assertThat(pool.runs()).map(run -> run.atMillis() - HOUR).containsExactly(0L, 2 * SECOND, 5 * SECOND);
        pool.retry(job);
        pool.finish(job, MINUTE);
        assertThat(pool.runs()).map(FakeAgent.Run::attempt).containsExactly(1, 2, 3, 4, 5, 6);
    }

    @Test
    void onlyTasksThatHaveNotStartedExpire() {
        pool.agent("a", 1);
        long job = pool.submit(5, 4 * SECOND, task().ttl(Duration.ofSeconds(6)));
        pool.finish(job, 8 * SECOND);
        assertThat(pool.counts(job)).isEqualTo(new Counts(0, 0, 2, 0, 0, 0, 3));
    }

    @Test
    void aSilentAgentKeepsItsTasksForItsLeaseAndIsThenReset() {
        FakeAgent silent = pool.agent("a", 1);
        long job = pool.submit(1, MINUTE, task());
        pool.settle();
        pool.agent("b", 1);
        silent.stalled = true;
        pool.run(LEASE);
        assertThat(pool.runs()).hasSize(1);
        pool.run(SECOND);
        silent.stalled = false;
        pool.settle();
        assertThat(pool.runningOn(job)).containsExactly("b");
        pool.finish(job, MINUTE);
        assertThat(pool.causes(job)).containsExactly(Cause.LOST, null);
    }

    @Test
    void resultsFromAnOutageArriveAndNothingRepeats() {
        FakeAgent agent = pool.agent("a", 2);
        long job = pool.submit(100, 20, task());
        pool.run(200);
        agent.stalled = true;
        pool.restart();
        pool.run(10 * SECOND);
        agent.connect();
        pool.finish(job, MINUTE);
        assertThat(pool.runs()).hasSize(100);
        assertThat(pool.counts(job).succeeded()).isEqualTo(100);
    }

    @Test
    void afterARestartTheTasksOfAnAbsentAgentStillCountAgainstLimits() {
        FakeAgent absent = pool.agent("a", 2);
        pool.configure(old -> old.withResource("licence", 2L));
        long job = pool.submit(4, MINUTE, task().resource("licence", 1));
        pool.settle();
        pool.agent("b", 2);
        absent.stalled = true;
        pool.restart();
        pool.run(10 * SECOND);
        assertThat(pool.runningOn(job)).containsExactly("a", "a");
    }
}
