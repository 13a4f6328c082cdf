package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Explanation;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.Resources;
import java.time.Duration;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReservationTest {
    private final TestPool pool = TestPool.simulated();

    private long timed(long minutes, Options.Builder options) {
        return pool.submit(1, minutes * MINUTE, options.estimate(Duration.ofMinutes(minutes)));
    }

    @ParameterizedTest
    @CsvSource({"0, 20", "1, 20", "0, 3000", "1, 3000"})
    void aBigTaskStartsAmongEndlessSmallOnes(int priority, long millis) {
        TestPool live = TestPool.live();
        live.agent("a", 8);
        long small = live.submit(
                1_000_000, (_, task) -> new FakeAgent.Outcome(millis + task % 3 * millis / 2, null), task());
        live.run(SECOND);
        long big = live.submit(1, SECOND, task().cpus(8).priority(priority));
        live.finish(big, 20 * SECOND);
        assertThat(live.runningOn(small)).hasSize(8);
    }

    @Test
    void freeCpusWorkWhileUrgentTasksWaitForTheGpu() {
        pool.agent("a", Resources.of(4, 0, Map.of("gpu", 1L)));
        long urgent = pool.submit(5, MINUTE, task().resource("gpu", 1).priority(5));
        long plain = pool.submit(100, 7 * MINUTE, task());
        pool.settle();
        assertThat(pool.runningOn(plain)).hasSize(3);
        pool.finish(urgent, 5 * MINUTE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpus", "memory", "gpu"})
    void onlyWorkThatCannotDelayAReservationStartsBesideIt(String scarce) {
        pool.agent("a", Resources.of(scarce.equals("cpus") ? 8 : 64, 8L << 30, Map.of("gpu", 8L)));
        IntFunction<Options.Builder> needing = amount -> switch (scarce) {
            case "cpus" -> task().cpus(amount);
            case "memory" -> task().memoryBytes((long) amount << 30);
            default -> task().resource("gpu", amount);
        };
        pool.policy("easy");
        timed(10, needing.apply(4));
        long big = timed(10, needing.apply(7));
        long tooLong = timed(11, needing.apply(2));
        long brief = timed(10, needing.apply(2));
        long spare = timed(60, needing.apply(1));
        long noMoreSpare = timed(60, needing.apply(1));
        pool.run(2 * HOUR);
        assertThat(Stream.of(big, tooLong, brief, spare, noMoreSpare).map(job -> pool.startOf(job) / MINUTE))
                .containsExactly(10L, 20L, 0L, 0L, 20L);
    }

    @ParameterizedTest
    @CsvSource({"fcfs, 20", "easy, 0"})
    void onlyEasyLetsAShortTaskPass(String policy, long minutes) {
        pool.agent("a", 4);
        pool.policy(policy);
        timed(10, task().cpus(3));
        long big = timed(10, task().cpus(4));
        long brief = timed(5, task());
        pool.finish(big, HOUR);
        assertThat(pool.startOf(big)).isEqualTo(10 * MINUTE);
        assertThat(pool.startOf(brief)).isEqualTo(minutes * MINUTE);
    }

    @Test
    void oneBigTaskHoldsOneAgentAndLetsGoWhenItStartsElsewhere() {
        pool.agent("a", 4);
        pool.agent("b", 4);
        pool.submit(1, HOUR, task().on("a"));
        pool.submit(1, MINUTE, task().cpus(4).on("b"));
        pool.settle();
        long big = pool.submit(1, HOUR, task().cpus(4).priority(1));
        long small = pool.submit(3, HOUR, task());
        pool.settle();
        assertThat(pool.explain(big).summary()).endsWith("Room is being gathered on a.");
        assertThat(pool.explain(small).obstacles())
                .contains(new Explanation.Obstacle("reserved", "kept for job " + big, 1));
        pool.run(2 * MINUTE);
        assertThat(pool.runningOn(big)).containsExactly("b");
        assertThat(pool.startOf(small)).isEqualTo(MINUTE);
    }

    @Test
    void cancellingABigTaskFreesWhatWasKeptForIt() {
        pool.agent("a", 4);
        pool.submit(1, HOUR, task());
        long big = pool.submit(1, HOUR, task().cpus(4));
        long small = pool.submit(3, HOUR, task().priority(-1));
        pool.settle();
        assertThat(pool.runningOn(small)).isEmpty();
        pool.cancel(big);
        pool.settle();
        assertThat(pool.runningOn(small)).hasSize(3);
    }
}
