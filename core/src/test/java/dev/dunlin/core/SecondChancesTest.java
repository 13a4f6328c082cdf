package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Counts;
import dev.dunlin.protocol.Resources;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecondChancesTest {
    private final TestPool pool = TestPool.live();

    private void crashAndRestart(int cpus) {
        pool.kill("a");
        pool.agent("a", cpus);
        pool.settle();
    }

    @Test
    void fiveEvictionsCostNoTaskAnything() {
        pool.agent("a", 4);
        long slow = pool.submit(2, MINUTE, task());
        long quick = pool.submit(2000, 20, task());
        for (int i = 0; i < 5; i++) {
            pool.run(2 * SECOND);
            crashAndRestart(4);
        }
        pool.finish(slow, HOUR);
        pool.finish(quick, HOUR);
        assertThat(pool.counts(slow).succeeded() + pool.counts(quick).succeeded())
                .isEqualTo(2002);
    }

    @Test
    void taskThatKillsItsAgentsIsStoppedAndItsNeighboursAreNot() {
        pool.agent("a", 4);
        long killer = pool.submit(1, MINUTE, task());
        long neighbours = pool.submit(3, MINUTE, task());
        pool.settle();
        int kills = 0;
        for (int second = 0;
                second < 600
                        && !(pool.counts(killer).finished()
                                && pool.counts(neighbours).finished());
                second++) {
            pool.run(SECOND);
            if (!pool.runningOn(killer).isEmpty()) {
                crashAndRestart(4);
                kills++;
            }
        }
        assertThat(kills).isEqualTo(6);
        assertThat(pool.counts(killer).failed()).isEqualTo(1);
        assertThat(pool.causes(killer)).containsOnly(Cause.LOST);
        assertThat(pool.counts(neighbours).succeeded()).isEqualTo(3);
    }

    @Test
    void jobThatMustNeverRunAgainLosesOnlyWhatWasRunning() {
        pool.agent("a", 2);
        long job = pool.submit(500, 20, task().neverRerun(true));
        pool.run(SECOND + 10);
        crashAndRestart(2);
        pool.finish(job, MINUTE);
        assertThat(pool.counts(job)).isEqualTo(new Counts(0, 0, 498, 2, 0, 0, 0));
        assertThat(pool.runs()).map(FakeAgent.Run::attempt).containsOnly(1);
    }

    @Test
    void tasksThatRunOutOfMemoryGetTwiceAsMuchUpToTheLimit() {
        pool.agent("a", Resources.of(2, 1L << 30, Map.of()));
        long job = pool.submit(
                10,
                (_, number) -> {
                    long granted = pool.core()
                                    .job(1)
                                    .orElseThrow()
                                    .job()
                                    .terms()
                                    .task()
                                    .needs()
                                    .memoryBytes()
                            >> 20;
                    long used = number == 3 ? 200 : number == 7 ? 900 : 10;
                    return new FakeAgent.Outcome(SECOND, used > granted ? Cause.MEMORY : null);
                },
                task().memoryBytes(64L << 20).maxMemoryBytes(300L << 20));
        pool.run(6 * SECOND + 500);
        pool.restart();
        pool.finish(job, MINUTE);
        assertThat(pool.counts(job)).isEqualTo(new Counts(0, 0, 9, 1, 0, 0, 0));
        assertThat(pool.runs()).hasSize(8 + 3 + 4);
    }
}
