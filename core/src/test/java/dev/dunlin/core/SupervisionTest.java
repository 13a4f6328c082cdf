package dev.dunlin.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Explanation;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Restraint;
import java.util.List;
import org.junit.jupiter.api.Test;

class SupervisionTest {
    private final TestPool pool = TestPool.live();

    private List<String> events() {
        return pool.store().notices.stream()
                .map(notice -> ((Notice.OfAgent) notice).kind().toString())
                .toList();
    }

    @Test
    void aDrainedAgentFinishesWhatRunsAndGivesBackItsBacklog() {
        FakeAgent agent = pool.agent("a", 1);
        long job = pool.submit(1000, 10, TestPool.task());
        pool.run(200);
        assertThat(agent.backlog()).isPositive();

        pool.order("a", AgentAction.DRAIN);
        pool.settle();
        assertThat(pool.status("a").state()).isEqualTo(AgentState.DRAINING);
        assertThat(agent.backlog()).isZero();
        int started = pool.runs().size();
        pool.run(TestPool.MINUTE);
        assertThat(pool.status("a").state()).isEqualTo(AgentState.STOPPED);
        assertThat(pool.counts(job).succeeded()).isEqualTo(started);
        assertThat(pool.explain(job).verdict()).isEqualTo(Explanation.Verdict.LIMITED);
        assertThat(pool.explain(job).obstacles())
                .containsExactly(new Explanation.Obstacle("resting", "It was told to drain by root.", 1));
        assertThat(pool.core().warnings(job, pool.now())).isEmpty();

        pool.order("a", AgentAction.RESUME);
        pool.finish(job, TestPool.MINUTE);
        assertThat(events()).containsExactly("agent.joined", "agent.draining", "agent.drained", "agent.resumed");
    }

    @Test
    void aStoppedAgentsTasksMoveAtNoCostUnlessTheyMustNeverRunAgain() {
        pool.agent("a", 2);
        long job = pool.submit(1, TestPool.MINUTE, TestPool.task());
        long once = pool.submit(1, TestPool.MINUTE, TestPool.task().neverRerun(true));
        pool.settle();
        pool.agent("b", 2);

        pool.order("a", AgentAction.STOP);
        pool.finish(job, 2 * TestPool.MINUTE);
        assertThat(pool.causes(job)).containsExactly(Cause.RESCHEDULED, null);
        assertThat(pool.runs(job)).map(FakeAgent.Run::agent).containsExactly("a", "b");
        assertThat(pool.counts(once).failed()).isEqualTo(1);
        assertThat(pool.runs(once)).hasSize(1);
    }

    @Test
    void anOrderOutlivesTheServerAndTheAgent() {
        pool.agent("a", 1);
        pool.order("a", AgentAction.PAUSE);
        long job = pool.submit(1, 10, TestPool.task());
        pool.restart();
        pool.run(TestPool.SECOND);
        assertThat(pool.status("a").state()).isEqualTo(AgentState.PAUSED);

        pool.kill("a");
        pool.restart();
        pool.run(2 * TestPool.HOUR);
        assertThat(pool.status("a").state()).isEqualTo(AgentState.LOST);
        pool.agent("a", 1);
        pool.run(TestPool.SECOND);
        assertThat(pool.status("a").state()).isEqualTo(AgentState.PAUSED);
        assertThat(pool.runs(job)).isEmpty();
        assertThat(events())
                .containsExactly("agent.joined", "agent.paused", "agent.lost", "agent.joined", "agent.paused");
    }

    @Test
    void aShutdownEndsWithItsProcessButARemovalIsFinal() {
        pool.agent("a", 1);
        pool.agent("b", 1);
        pool.order("a", AgentAction.SHUTDOWN);
        pool.order("b", AgentAction.REMOVE);
        pool.order("b", AgentAction.RESUME);
        pool.restart();
        assertThat(pool.core().removableAgents()).isEmpty();

        pool.kill("a");
        pool.kill("b");
        pool.agent("a", 1);
        assertThat(pool.status("a").state()).isEqualTo(AgentState.AVAILABLE);
        assertThat(pool.core().removableAgents()).map(AgentProfile::name).containsExactly("b");
    }

    @Test
    void anAgentThatRestrainsItselfGetsNothingUntilItSaysSo() {
        FakeAgent agent = pool.agent("a", 1);
        agent.outbox.add(new FromAgent.Restrained(new Restraint(Restraint.Level.SUSPEND, "It is in use.")));
        long job = pool.submit(1, 10, TestPool.task());
        pool.order("a", AgentAction.RESUME);
        pool.run(TestPool.MINUTE);
        assertThat(pool.status("a"))
                .extracting(AgentStatus::state, AgentStatus::reason)
                .containsExactly(AgentState.PAUSED, "It is in use.");
        assertThat(pool.runs()).isEmpty();

        agent.outbox.add(new FromAgent.Restrained(null));
        pool.finish(job, TestPool.SECOND);
    }
}
