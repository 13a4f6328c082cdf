package dev.dunlin.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Policy;
import dev.dunlin.api.Scheduling;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.simulator.report.Metrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are in seconds. */
class DefaultPolicyTest {
    private static final long HOUR = 3600;

    private final List<Submission> jobs = new ArrayList<>();

    private Submission add(long at, String program, Options.Builder options, int tasks, long seconds) {
        long[] millis = new long[tasks];
        Arrays.fill(millis, seconds * 1000);
        jobs.add(new Submission(at * 1000, JobTerms.of(JobSpec.command(program).options(options.build())), millis));
        return jobs.getLast();
    }

    private static Options.Builder of(String user) {
        return Options.builder().user(user);
    }

    private Schedule run(String policy, int cpus) {
        jobs.sort(Comparator.comparingLong(Submission::atMillis));
        return Simulation.run(
                new Workload(jobs, 0),
                List.of(Machine.flat(cpus)),
                Scheduling.DEFAULT.withPolicy(Policy.parse(policy)),
                Policies.builtIn());
    }

    private List<Run> runs(Schedule schedule, Submission job) {
        return schedule.runs().stream()
                .filter(run -> jobs.get(run.job() - 1).equals(job))
                .toList();
    }

    private long start(Schedule schedule, Submission job) {
        return runs(schedule, job).stream().mapToLong(Run::startMillis).min().orElseThrow() / 1000;
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "shortest-first"})
    void whatHasRunBrieflyGoesFirstWhateverItsEstimate(String policy) {
        add(0, "brief", of("ann").estimate(Duration.ofHours(9)), 1, 100);
        add(0, "slow", of("ann").estimate(Duration.ofHours(1)), 1, 1000);
        add(2000, "other", of("ann"), 1, 500);
        Submission slow = add(2010, "slow", of("ann").estimate(Duration.ofHours(1)), 1, 1000);
        Submission brief = add(2020, "brief", of("ann").estimate(Duration.ofHours(9)), 1, 100);

        Schedule schedule = run(policy, 1);
        assertThat(List.of(start(schedule, brief), start(schedule, slow))).containsExactly(2500L, 2600L);
    }

    @Test
    void priorityComesBeforeShortness() {
        add(0, "brief", of("ann"), 1, 10);
        add(100, "other", of("ann"), 1, 500);
        Submission brief = add(110, "brief", of("ann"), 1, 10);
        Submission urgent = add(120, "slow", of("ann").priority(1).estimate(Duration.ofHours(1)), 1, HOUR);

        Schedule schedule = run("default", 1);
        assertThat(start(schedule, urgent)).isLessThan(start(schedule, brief));
    }

    @Test
    void aUserWithShortTasksGetsNoMoreThanHalfWhileAnotherWaits() {
        for (int i = 0; i < 4000; i++) {
            add(0, "brief", of("ann"), 1, 10);
        }
        Submission slow = add(100, "slow", of("bob").estimate(Duration.ofMinutes(20)), 12, 1200);

        assertThat(runs(run("default", 8), slow).stream().filter(run -> run.startMillis() <= 110_000))
                .hasSize(4);
    }

    @Test
    void aWideJobWaitsOnlyAFewTurnsForATrickleOfShortOnes() {
        add(0, "days", of("cy"), 1, 48 * HOUR);
        long at = 50 * HOUR;
        for (int i = 0; i < 500; i++) {
            add(at + 10L * i, "brief", of("ann"), 1, 25);
        }
        Submission wide = add(at + 105, "wide", of("bob").cpus(8).estimate(Duration.ofHours(5)), 1, HOUR);

        assertThat(start(run("default", 8), wide) - at).isBetween(110L, 400L);
    }

    @Test
    void predictionsThatAreAlwaysWrongCannotStarveAWideJob() {
        for (int i = 0; i < 300; i++) {
            // Each user's one earlier run suggests that the next is short.
            add(0, "work", of("u" + i).estimate(Duration.ofHours(2)), 1, 1);
            add(HOUR + 1200L * i, "work", of("u" + i).estimate(Duration.ofHours(2)), 1, 2 * HOUR);
        }
        Submission wide = add(4 * HOUR, "wide", of("bob").cpus(8).estimate(Duration.ofHours(2)), 1, HOUR);

        assertThat(start(run("default", 8), wide)).isLessThanOrEqualTo(9 * HOUR);
    }

    @Test
    void oneOfManyAlikeJobsIsTriedOnKeptRoomAndTheRestFollowIfItWasShort() {
        add(0, "base", of("cy").cpus(4).estimate(Duration.ofHours(5)), 1, 5 * HOUR);
        Submission wide = add(1, "wide", of("bob").cpus(8).estimate(Duration.ofHours(1)), 1, HOUR);
        for (int i = 0; i < 50; i++) {
            add(10, "burst", of("ann").estimate(Duration.ofHours(24)), 1, 5);
        }

        Schedule schedule = run("default", 8);
        assertThat(start(schedule, jobs.getLast())).isLessThan(200);
        assertThat(start(schedule, wide)).isEqualTo(5 * HOUR);
        assertThat(start(run("easy", 8), jobs.getLast())).isGreaterThan(5 * HOUR);
    }

    @Test
    void easyPlusPlusBackfillsByTheLastTwoRunsShortestFirst() {
        add(0, "x", of("ann").estimate(Duration.ofHours(9)), 1, 300);
        add(0, "x", of("ann").estimate(Duration.ofHours(9)), 1, 500);
        add(0, "x", of("bob").estimate(Duration.ofHours(9)), 1, 100);
        add(1000, "x", of("cy").cpus(2).estimate(Duration.ofSeconds(1000)), 1, 1000);
        Submission wide = add(1001, "x", of("dee").cpus(3).estimate(Duration.ofHours(1)), 1, 10);
        Submission longer = add(1002, "x", of("ann").estimate(Duration.ofHours(9)), 1, 50);
        Submission shorter = add(1002, "x", of("bob").estimate(Duration.ofHours(9)), 1, 50);

        Schedule schedule = run("easy++", 3);
        assertThat(List.of(start(schedule, shorter), start(schedule, longer), start(schedule, wide)))
                .containsExactly(1002L, 1052L, 2000L);
        assertThat(runs(schedule, longer).getFirst().predictedMillis()).isEqualTo(400_000);
    }

    private void addRandom(Random random, int count) {
        for (int i = 0; i < count; i++) {
            int user = random.nextInt(6);
            long seconds = Math.round(30 * Math.exp(user + 0.6 * random.nextGaussian())) + 1;
            add(
                    150L * i,
                    "work",
                    of("u" + user).cpus(1 << random.nextInt(4)).estimate(Duration.ofHours(24)),
                    1,
                    seconds);
        }
    }

    @Test
    void boundsHoldNineTimesInTenAndSlowdownFalls() {
        addRandom(new Random(1), 3000);

        Metrics metrics = Metrics.of("default", run("default", 40));
        assertThat(metrics.boundCoverage()).isBetween(0.87, 0.93);
        assertThat(metrics.meanBoundedSlowdown())
                .isLessThan(Metrics.of("easy", run("easy", 40)).meanBoundedSlowdown() / 2);
    }

    @Property(tries = 10, seed = "7")
    void noDecisionSeesHowLongATaskWillRun(@ForAll long seed) {
        jobs.clear();
        addRandom(new Random(seed), 150);
        long cutMillis = 15_000_000;
        Schedule before = run("default", 16);
        for (Run run : before.runs()) {
            if (run.endMillis() > cutMillis) {
                jobs.get(run.job() - 1).parts().getFirst().runMillis()[0] *= 3;
            }
        }

        assertThat(startsUntil(run("default", 16), cutMillis)).isNotEmpty().isEqualTo(startsUntil(before, cutMillis));
    }

    private static List<String> startsUntil(Schedule schedule, long millis) {
        return schedule.runs().stream()
                .filter(run -> run.startMillis() <= millis)
                .map(run -> run.job() + " at " + run.startMillis() + " for " + run.predictedMillis())
                .sorted()
                .toList();
    }
}
