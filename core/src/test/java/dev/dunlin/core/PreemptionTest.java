package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreemptionTest {
    private final TestPool pool = TestPool.live();

    private long victim(int tasks, int cpus, int priority) {
        return pool.submit(tasks, MINUTE, task().cpus(cpus).priority(priority).preemptible(true));
    }

    private long urgent(int tasks, int cpus) {
        pool.run(SECOND);
        long job = pool.submit(tasks, 10 * SECOND, task().cpus(cpus).priority(9));
        pool.settle();
        assertThat(pool.runningOn(job)).hasSize(tasks);
        return job;
    }

    @Test
    void itStopsJustEnoughAndSpendsNoRetry() {
        pool.agent("a", 4);
        long low = victim(4, 1, 0);
        urgent(1, 2);
        assertThat(pool.causes(low)).containsExactly(Cause.PREEMPTED, Cause.PREEMPTED);
        pool.finish(low, HOUR);
        assertThat(pool.counts(low).succeeded()).isEqualTo(4);
    }

    @Test
    void onlyTasksOfLowerPriorityThatAllowItAreStopped() {
        pool.agent("a", 2);
        pool.submit(1, MINUTE, task());
        victim(1, 1, 9);
        pool.settle();
        long waiting = pool.submit(1, SECOND, task().priority(9));
        pool.finish(waiting, HOUR);
        assertThat(pool.startOf(waiting)).isEqualTo(MINUTE);
    }

    @Test
    void oneBigVictimMakesRoomForSeveralSmallTasks() {
        pool.agent("a", 4);
        pool.agent("b", 4);
        long low = victim(2, 4, 0);
        urgent(3, 1);
        assertThat(pool.causes(low)).containsExactly(Cause.PREEMPTED);
    }

    @Test
    void aSmallVictimIsSparedIfABigOneMustGoAnyway() {
        pool.agent("a", 5);
        long small = victim(1, 1, 0);
        long big = victim(1, 4, 1);
        urgent(1, 4);
        assertThat(pool.causes(small)).isEmpty();
        assertThat(pool.causes(big)).containsExactly(Cause.PREEMPTED);
    }

    @Test
    void theLowestPrioritiesGoFirstOnWhicheverAgent() {
        pool.agent("a", 2);
        pool.agent("b", 2);
        long middle = victim(2, 1, 1);
        long lowest = victim(2, 1, 0);
        urgent(2, 1);
        assertThat(pool.causes(middle)).isEmpty();
        assertThat(pool.causes(lowest)).hasSize(2);
    }

    @Test
    void aVictimThatIsSlowToStopCostsNoOthers() {
        List<FakeAgent> agents = List.of(pool.agent("a", 2), pool.agent("b", 2));
        long low = victim(4, 1, 0);
        pool.settle();
        agents.forEach(agent -> agent.stalled = true);
        long high = pool.submit(1, MINUTE, task().priority(9));
        pool.run(10 * SECOND);
        agents.forEach(agent -> agent.stalled = false);
        pool.settle();
        assertThat(pool.runningOn(high)).hasSize(1);
        assertThat(pool.causes(low)).containsExactly(Cause.PREEMPTED);
    }

    @Test
    void aTaskOnSeveralNodesGivesWayAsOne() {
        List.of("a", "b", "c", "d").forEach(name -> pool.agent(name, 1));
        long wide = pool.submit(2, MINUTE, task().nodes(2).preemptible(true));
        urgent(2, 1);
        assertThat(pool.causes(wide)).containsExactly(Cause.PREEMPTED);
        pool.finish(wide, HOUR);
        assertThat(pool.counts(wide).succeeded()).isEqualTo(2);
    }

    @Test
    void aTaskOnSeveralNodesPreemptsOnAllOfThem() {
        List.of("a", "b", "c").forEach(name -> pool.agent(name, 1));
        long low = victim(3, 1, 0);
        pool.settle();
        long wide = pool.submit(1, MINUTE, task().nodes(2).priority(9));
        pool.settle();
        assertThat(pool.runningOn(wide)).hasSize(2);
        assertThat(pool.causes(low)).hasSize(2);
    }
}
