package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Options;
import dev.dunlin.api.Projection;
import dev.dunlin.core.job.Links;
import dev.dunlin.protocol.Hours;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Estimates that are far off, promises and questions must neither fail a round nor keep it from ending. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WildTimesTest {
    private static final long TEN_YEARS = 3650 * 24 * HOUR;

    private final TestPool pool = TestPool.simulated();
    private Random random = new Random(0);

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Test
    void anEstimateThatWasFarTooShortDoesNotBlowUpALongOne() {
        pool.agent("a", 2);
        pool.finish(pool.submit(20, 10 * HOUR, task().estimate(Duration.ofMillis(1))), 101 * HOUR);
        long job = pool.submit(1, HOUR, task().estimate(Duration.ofMillis(TEN_YEARS)));
        pool.settle();
        assertThat(pool.core()
                        .predictions()
                        .of(pool.core().job(job).orElseThrow().job())
                        .upperMillis())
                .isLessThanOrEqualTo(TEN_YEARS);
        pool.finish(pool.submit(1, HOUR, task().cpus(2)), 3 * HOUR);
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("stories", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyStoryEnds(int seed) {
        random = new Random(seed);
        pool.configure(old -> old.withResource("licence", 2L));
        pool.agent("a", 4);
        for (int step = 0; step < 40; step++) {
            act(step);
            pool.run(pick(List.of(0L, SECOND, 20 * SECOND, 3 * MINUTE)));
            ask(1L + random.nextInt(pool.jobs().size() + 1));
        }
        pool.handle(new Event.Paused(false));
        pool.jobs().forEach(job -> pool.handle(new Event.TasksResumed(job, null)));
        pool.settle();
        pool.jobs().stream().filter(job -> pool.terms(job).task().nodes() > 1).forEach(pool::cancel);
        pool.jobs().forEach(job -> pool.finish(job, 100 * HOUR));
    }

    private void ask(long job) {
        Projection.Range finish =
                pool.core().projector().project(job, pool.now()).finish();
        if (finish != null) {
            assertThat(finish.earliestMillis()).isBetween(HOUR, finish.expectedMillis());
        }
    }

    private void act(int step) {
        long job = 1L + random.nextInt(pool.jobs().size() + 1);
        switch (random.nextInt(18)) {
            case 0 -> pool.agent("a" + step, 2, Map.of("speed", pick(List.of(0.0, 1e-9, 1.0, 1e9))));
            case 1 -> pool.agent("h" + step, 2, Hours.parse("01:10-01:20", ZoneOffset.UTC), Map.of());
            case 2 -> pool.agents().stream().skip(1).limit(1).forEach(agent -> pool.kill(agent.name()));
            case 3 -> pool.restart();
            case 4 ->
                pool.policy(pick(List.of(
                        "default",
                        "easy",
                        "easy++",
                        "fcfs",
                        "earliest-deadline",
                        "shortest-first",
                        "min-min/earliest-finish",
                        "max-min/earliest-finish")));
            case 5 -> pool.cancel(job);
            case 6 -> pool.handle(new Event.TasksPaused(job, random.nextBoolean() ? null : Integer.valueOf(1)));
            case 7 -> pool.handle(new Event.TasksResumed(job, null));
            case 8 -> pool.handle(new Event.Paused(random.nextInt(3) == 0));
            default -> submit(job);
        }
    }

    private void submit(long upstream) {
        Options.Builder options = task().user(pick(List.of("ann", "bob")))
                .estimate(Duration.ofMillis(pick(List.of(0L, 1L, SECOND, MINUTE, TEN_YEARS))))
                .priority(pick(List.of(0, 0, 1, Integer.MAX_VALUE, Integer.MIN_VALUE)));
        switch (random.nextInt(10)) {
            case 0 -> options.cpuRange(1, 4);
            case 1 -> options.nodes(2);
            case 2 -> options.resource("licence", random.nextInt(3));
            case 3 -> options.maxRunning(1);
            case 4 -> options.preemptible(true);
            default -> options.cpus(pick(List.of(0.001, 1.0, 1.0, 4.0)));
        }
        boolean waits = random.nextInt(4) == 0 && pool.core().job(upstream).isPresent();
        Long earliest = pool.quote(3, options, 0).earliestDeadlineMillis();
        long job = pool.submit(1 + random.nextInt(6), pick(List.of(1L, 2 * SECOND, MINUTE, 10 * MINUTE)), options);
        if (waits) {
            pool.handle(new Event.Linked(job, Links.toJobs(List.of(upstream))));
        }
        if (earliest != null && random.nextBoolean()) {
            pool.handle(new Event.Promised(job, earliest + pick(List.of(0L, HOUR, TEN_YEARS))));
        }
    }
}
