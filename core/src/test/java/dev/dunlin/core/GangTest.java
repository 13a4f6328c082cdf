package dev.dunlin.core;

import static dev.dunlin.core.TestPool.ENDLESS;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import dev.dunlin.protocol.ToAgent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GangTest {
    private final TestPool pool = TestPool.live();

    @BeforeEach
    void threeAgents() {
        List.of("a", "b", "c").forEach(name -> pool.agent(name, 1, Map.of("host", name + ".example")));
    }

    @Test
    void ranksStartTogetherWithOneHostListWhileLaterWorkKeepsOut() {
        pool.submit(1, 10 * SECOND, task());
        pool.settle();
        long wide = pool.submit(1, SECOND, task().nodes(3));
        pool.submit(9, MINUTE, task());
        pool.finish(wide, MINUTE);
        assertThat(pool.startOf(wide)).isEqualTo(10 * SECOND);
        assertThat(pool.runs(wide)).hasSize(3).allSatisfy(run -> {
            assertThat(run.atMillis()).isEqualTo(pool.runs(wide).getFirst().atMillis());
            assertThat(run.nodes()).isEqualTo(pool.runs(wide).getFirst().nodes());
            assertThat(run.nodes())
                    .map(ToAgent.Node::host)
                    .containsExactlyInAnyOrder("a.example", "b.example", "c.example");
        });
        assertThat(pool.store().attempts(wide)).hasSize(1);
    }

    @Test
    void theFirstRankToFailStopsTheOthersAndSpendsOneRetry() {
        long wide = pool.submit(
                1,
                (agent, _) -> agent.equals("b")
                        ? new FakeAgent.Outcome(SECOND, Cause.EXIT)
                        : new FakeAgent.Outcome(ENDLESS, null),
                task().nodes(3).retries(1));
        pool.finish(wide, MINUTE);
        assertThat(pool.causes(wide)).containsExactly(Cause.EXIT, Cause.EXIT);
        assertThat(pool.store().attempts(wide).getLast().message()).contains("on agent b");
        assertThat(pool.counts(wide).failed()).isEqualTo(1);
        assertThat(pool.runningOn(wide)).isEmpty();
    }

    @Test
    void aLostMemberCostsAFreeRunOnOtherAgents() {
        long wide = pool.submit(1, MINUTE, task().nodes(2));
        pool.settle();
        pool.kill(pool.runningOn(wide).getFirst());
        pool.finish(wide, MINUTE);
        assertThat(pool.causes(wide)).containsExactly(Cause.LOST, null);
    }

    @Test
    void aRestartBetweenTheRanksEndsRepeatsNothing() {
        long wide = pool.submit(
                1, (agent, _) -> new FakeAgent.Outcome(agent.equals("a") ? SECOND : MINUTE, null), task().nodes(3));
        pool.run(2 * SECOND);
        pool.restart();
        pool.finish(wide, MINUTE);
        assertThat(pool.runs(wide)).hasSize(3);
        assertThat(pool.counts(wide).succeeded()).isEqualTo(1);
    }

    @Test
    void aStopThatARestartSwallowedIsRepeated() {
        long wide = pool.submit(
                1,
                (agent, _) -> new FakeAgent.Outcome(agent.equals("a") ? SECOND : ENDLESS, Cause.EXIT),
                task().nodes(3));
        pool.settle();
        FakeAgent deaf = pool.agents().getLast();
        deaf.stalled = true;
        pool.run(2 * SECOND);
        pool.restart();
        assertThat(pool.runningOn(wide)).containsExactly("c");
        deaf.connect();
        pool.finish(wide, 0);
        assertThat(pool.causes(wide)).containsExactly(Cause.EXIT);
    }

    @Test
    void cancellingStopsAllRanks() {
        long wide = pool.submit(2, ENDLESS, task().nodes(3));
        pool.settle();
        pool.cancel(wide);
        pool.finish(wide, 0);
        assertThat(pool.counts(wide).cancelled()).isEqualTo(2);
        assertThat(pool.runningOn(wide)).isEmpty();
    }

    @Test
    void aTaskWiderThanThePoolHoldsNothing() {
        long wide = pool.submit(1, SECOND, task().nodes(4).priority(1));
        long plain = pool.submit(3, MINUTE, task());
        pool.settle();
        assertThat(pool.runningOn(plain)).hasSize(3);
        assertThat(pool.explain(wide).summary()).isEqualTo("Each task needs 4 agents at once, and only 3 can run it.");
    }
}
