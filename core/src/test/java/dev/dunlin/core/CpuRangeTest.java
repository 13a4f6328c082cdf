package dev.dunlin.core;

import static dev.dunlin.core.TestPool.ENDLESS;
import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Options;
import dev.dunlin.protocol.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;

class CpuRangeTest {
    private final TestPool pool = TestPool.simulated();

    private double perfect(int cpus) {
        return 1600.0 / cpus;
    }

    private long submit(int tasks, IntToDoubleFunction seconds, Options.Builder options) {
        long job = pool.jobs().size() + 1L;
        return pool.submit(
                tasks,
                (_, _) -> new FakeAgent.Outcome(Math.round(SECOND * seconds.applyAsDouble(cpus(job))), null),
                options);
    }

    private int cpus(long job) {
        return (int) pool.store().read(job).terms().task().needs().cpus();
    }

    /** Returns the count of its first task. */
    private int runAlone(int tasks, IntToDoubleFunction seconds, Options.Builder options) {
        long job = submit(tasks, seconds, options);
        pool.settle();
        for (int i = 0; i < 100 && pool.runs(job).isEmpty(); i++) {
            pool.run(SECOND);
        }
        int first = cpus(job);
        pool.finish(job, 100 * HOUR);
        return first;
    }

    private List<Integer> repeat(int times, IntToDoubleFunction seconds) {
        List<Integer> counts = new ArrayList<>();
        while (counts.size() < times) {
            counts.add(runAlone(1, seconds, task().cpuRange(2, 16)));
        }
        return counts;
    }

    /** Of another user, so that the pool learns nothing from it about the ranged ones. */
    private long occupy(int cpus, long millis, boolean declared) {
        long job = pool.submit(
                1, millis, task().user("bob").cpus(cpus).estimate(Duration.ofMillis(declared ? millis : 0)));
        pool.settle();
        return job;
    }

    @Test
    void workThatScalesTriesHalfOnceAndThenTakesAll() {
        pool.agent("a", 32);

        assertThat(repeat(4, this::perfect)).containsExactly(16, 8, 16, 16);
    }

    @Test
    void workThatDoesNotScaleEndsWithTheFewest() {
        pool.agent("a", 16);

        assertThat(repeat(5, _ -> 100)).endsWith(2, 2, 2);
    }

    @Test
    void findsACountInTheMiddle() {
        pool.agent("a", 16);
        IntToDoubleFunction seconds = cpus -> 5 + 360.0 / cpus + 10 * cpus;

        assertThat(repeat(6, seconds).subList(3, 6)).allMatch(cpus -> cpus == 5 || cpus == 6);
    }

    @Test
    void waitsForMoreCpusOnlyIfThatFinishesSooner() {
        pool.agent("a", 16);
        repeat(3, this::perfect);

        occupy(12, MINUTE, true);
        assertThat(runAlone(1, this::perfect, task().cpuRange(2, 16))).isEqualTo(16);

        occupy(12, 10 * MINUTE, true);
        assertThat(runAlone(1, this::perfect, task().cpuRange(2, 16))).isEqualTo(4);
    }

    @Test
    void stopsWaitingForRoomThatDoesNotCome() {
        pool.agent("a", 16);
        repeat(3, this::perfect);
        pool.submit(1, ENDLESS, task().user("bob").cpus(12).estimate(Duration.ofMinutes(1)));
        pool.settle();

        assertThat(runAlone(1, this::perfect, task().cpuRange(2, 16))).isEqualTo(4);
    }

    @Test
    void takesTheRoomThatComesWhileItWaitsAndKeepsItThroughARestart() {
        pool.agent("a", 16);
        occupy(10, ENDLESS, false);
        occupy(6, MINUTE, false);
        long job = submit(1, this::perfect, task().cpuRange(2, 16));

        pool.run(2 * MINUTE);
        pool.restart();
        pool.agent("b", 16);
        pool.finish(job, HOUR);

        assertThat(cpus(job)).isEqualTo(6);
        assertThat(pool.runs(job)).hasSize(1);
    }

    @Test
    void jobsThatComeTogetherEachTakeWhatIsLeft() {
        pool.agent("a", 16);
        pool.agent("b", 6);
        long first = submit(1, this::perfect, task().cpuRange(2, 16));
        long second = submit(1, this::perfect, task().cpuRange(2, 16));

        pool.run(SECOND);

        assertThat(List.of(cpus(first), cpus(second))).containsExactly(16, 6);
        assertThat(pool.runningOn(second)).containsExactly("b");
    }

    @Test
    void aSweepGetsTheCountThatFinishesAllOfIt() {
        pool.agent("a", 16);
        IntToDoubleFunction seconds = cpus -> 20 + 400.0 / cpus;
        assertThat(runAlone(64, seconds, task().cpuRange(1, 16))).isEqualTo(1);
        assertThat(runAlone(4, seconds, task().cpuRange(1, 16))).isEqualTo(4);

        for (int tasks : new int[] {1, 2, 3, 5, 9, 17, 40}) {
            double least = Double.MAX_VALUE;
            for (int cpus = 1; cpus <= 16; cpus++) {
                least = Math.min(least, Math.ceilDiv(tasks, 16 / cpus) * seconds.applyAsDouble(cpus));
            }
            long start = pool.now();
            runAlone(tasks, seconds, task().cpuRange(1, 16));
            assertThat((pool.now() - start) / 1000.0).as("%d tasks", tasks).isLessThan(1.021 * least);
        }
    }

    @Test
    void cpusThatOtherLimitsLeaveIdleGoToTheTasks() {
        pool.agent("a", Resources.of(16, 0, Map.of("gpu", 2L)));

        assertThat(runAlone(10, this::perfect, task().cpuRange(1, 16).resource("gpu", 1)))
                .isEqualTo(8);
        assertThat(runAlone(9, this::perfect, task().user("eve").cpuRange(1, 16).maxRunning(3)))
                .isEqualTo(5);
    }

    @Test
    void onlyCountsThatAnAgentAcceptsAreChosen() {
        pool.agent("a", Resources.of(16, 0, Map.of()), Map.of(), "task.cpus <= 6", null);

        assertThat(runAlone(1, this::perfect, task().cpuRange(2, 1_000_000))).isEqualTo(6);
    }

    @Test
    void eachNodeOfATaskHasTheSameCount() {
        pool.agent("a", 16);
        pool.agent("b", 8);
        pool.agent("c", 4);

        assertThat(runAlone(1, this::perfect, task().cpuRange(2, 16).nodes(2))).isEqualTo(8);
    }

    @Test
    void aFloodOfJobsAllRunAndThoseThatWaitLetThePoolSleep() {
        pool.agent("a", 128);
        for (int i = 0; i < 80; i++) {
            submit(1, cpus -> 10 + 100.0 / cpus, task().cpuRange(1, 128));
        }

        pool.run(SECOND);
        assertThat(pool.core().nextAlarm()).isGreaterThan(pool.now() + SECOND);
        pool.run(HOUR);

        assertThat(pool.jobs()).allMatch(job -> pool.counts(job).succeeded() == 1);
    }
}
