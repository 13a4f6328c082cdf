package dev.dunlin.core;

import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final TestPool pool = TestPool.live();

    private long stock(FakeAgent agent, int tasks) {
        long job = pool.submit(tasks, 10, task());
        pool.run(100);
        assertThat(agent.backlog()).isPositive();
        return job;
    }

    @Test
    void higherPriorityDoesNotWaitForABacklog() {
        stock(pool.agent("a", 2), 10_000);
        long urgent = pool.submit(2, MINUTE, task().priority(1));
        pool.run(10);
        assertThat(pool.runningOn(urgent)).hasSize(2);
    }

    @Test
    void aSecondUserGetsHalfAndThenBothKeepABacklog() {
        FakeAgent agent = pool.agent("a", 4);
        long first = stock(agent, 10_000);
        long second = pool.submit(10_000, 10, task().user("bob"));
        pool.run(200);
        assertThat(pool.runningOn(first)).hasSize(2);
        assertThat(pool.runningOn(second)).hasSize(2);
        assertThat(agent.backlog()).isGreaterThan(30);
    }

    @Test
    void aLoweredLimitTakesTheBacklogBack() {
        long job = stock(pool.agent("a", 4), 10_000);
        pool.update(job, task().maxRunning(1));
        pool.run(20);
        assertThat(pool.runningOn(job)).hasSize(1);
    }

    @Test
    void anAgentThatNoLongerMatchesReturnsItsBacklog() {
        FakeAgent agent = pool.agent("a", 2, Map.of("load", 0));
        long job = pool.submit(10_000, 10, task().require("agent.load < 1"));
        pool.run(100);
        agent.describe(Map.of("load", 2));
        pool.run(10);
        assertThat(pool.runningOn(job)).isEmpty();
    }

    @Test
    void tasksThatTurnOutSlowSpreadToAFreeAgent() {
        pool.agent("a", 1);
        long job = pool.submit(8, (_, task) -> new FakeAgent.Outcome(task == 1 ? 1 : MINUTE, null), task());
        pool.run(SECOND);
        pool.agent("b", 6);
        pool.settle();
        assertThat(pool.runningOn(job)).hasSize(7);
    }

    @Test
    void aRecallThatCrossesWithStartsLosesAndRepeatsNothing() {
        FakeAgent agent = pool.agent("a", 2);
        long job = stock(agent, 200);
        agent.stalled = true;
        long urgent = pool.submit(1, 10, task().priority(1));
        pool.run(60);
        agent.stalled = false;
        pool.finish(job, MINUTE);
        assertThat(pool.runs(job)).map(FakeAgent.Run::task).hasSize(200).doesNotHaveDuplicates();
        assertThat(pool.counts(urgent).succeeded()).isEqualTo(1);
    }

    @Test
    void anAgentThatDoesNotAnswerARecallIdlesNoOther() {
        FakeAgent deaf = pool.agent("a", 1);
        pool.submit(8, (_, task) -> new FakeAgent.Outcome(task == 1 ? 1 : MINUTE, null), task());
        pool.run(SECOND);
        deaf.stalled = true;
        pool.agent("b", 1);
        long later = pool.submit(1, MINUTE, task().priority(-1));
        pool.run(3 * SECOND);
        assertThat(pool.runningOn(later)).containsExactly("b");
    }
}
