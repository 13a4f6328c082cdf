package dev.dunlin.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.api.Policy;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.protocol.Resources;
import dev.dunlin.simulator.input.PastValues;
import dev.dunlin.simulator.report.Metrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final List<Machine> FOUR = List.of(Machine.flat(4));

    /** The second job needs all CPUs. Behind it, the third would delay it and the fourth would not. */
    private static final List<Submission> BLOCKED =
            List.of(sized(0, 3, 100), sized(10, 4, 50), sized(20, 1, 200), sized(30, 1, 70));

    private static Submission sized(long atSeconds, int cpus, long seconds) {
        return job(atSeconds, Options.builder().cpus(cpus).estimate(Duration.ofSeconds(seconds)), seconds);
    }

    private static Submission job(long atSeconds, Options.Builder options, long... seconds) {
        Options built = options.build();
        JobSpec spec = JobSpec.command("work")
                .options(built.user() == null ? options.user("u").build() : built);
        return new Submission(
                atSeconds * 1000,
                JobTerms.of(spec),
                Arrays.stream(seconds).map(each -> each * 1000).toArray());
    }

    private static Machine machine(String name, double speed) {
        return Machine.of(name, Resources.of(1, 0, Map.of()), Map.of("speed", speed));
    }

    private static Schedule run(String policy, List<Machine> machines, List<Submission> jobs) {
        return Simulation.run(
                new Workload(jobs, 0),
                machines,
                Scheduling.DEFAULT.withPolicy(Policy.parse(policy)),
                Policies.builtIn());
    }

    @Test
    void aReplayLearnsFromTheValuesThatItsTasksHad() {
        JobSpec spec = JobSpec.command("work", "{}")
                .each(List.of("1"))
                .options(Options.builder().user("u").build());
        PastValues values = new PastValues();
        List<Submission> jobs = new ArrayList<>();
        for (int size : List.of(1, 4, 2, 8, 50)) {
            jobs.add(job(1000L * jobs.size(), Options.builder(), 3L * size));
            values.add(
                    jobs.size(),
                    spec,
                    List.of(PastValues.of(TaskStatus.of(1, TaskState.SUCCEEDED, null, Map.of("", "" + size)))));
        }

        Schedule schedule = Simulation.run(new Workload(jobs, 0, values), FOUR, Scheduling.DEFAULT, Policies.builtIn());

        assertThat(schedule.completed().toList().getLast().predictedMillis()).isBetween(145_000L, 155_000L);
    }

    private static List<Long> starts(Schedule schedule) {
        return schedule.completed()
                .sorted(Comparator.comparingInt(Run::job))
                .map(run -> run.startMillis() / 1000)
                .toList();
    }

    @Test
    void onlyEasyBackfillsAndOnlyWhatCannotDelayTheFirstInLine() {
        assertThat(starts(run("fcfs", FOUR, BLOCKED))).containsExactly(0L, 100L, 150L, 150L);
        assertThat(starts(run("easy", FOUR, BLOCKED))).containsExactly(0L, 100L, 150L, 30L);
    }

    @Test
    void theFiguresFollowTheirDefinitions() {
        Metrics metrics = Metrics.of(
                "fcfs",
                run(
                        "fcfs",
                        FOUR,
                        List.of(
                                job(500, Options.builder().user("a").cpus(4).estimate(Duration.ofSeconds(400)), 100),
                                job(520, Options.builder().user("b").cpus(2).estimate(Duration.ofSeconds(5)), 5))));
        assertThat(metrics.jobs()).isEqualTo(2);
        assertThat(metrics.meanWaitSeconds()).isEqualTo(40);
        assertThat(metrics.maxWaitSeconds()).isEqualTo(80);
        assertThat(metrics.meanBoundedSlowdown()).isEqualTo((1 + 8.5) / 2);
        assertThat(metrics.utilization()).isCloseTo(410 / 420.0, within(1e-9));
        assertThat(metrics.predictionAccuracy()).isEqualTo((0.25 + 1) / 2);
        assertThat(metrics.users())
                .containsExactly(
                        new Metrics.User("a", 1, 400, 400 / 410.0, 0, 1),
                        new Metrics.User("b", 1, 10, 10 / 410.0, 80, 8.5));
    }

    @Test
    void speedScalesRunTimeAndSeveralNodesKeepThePaceOfTheSlowest() {
        Schedule schedule = run(
                "easy",
                List.of(machine("slow", 0.5), machine("fast", 2)),
                List.of(
                        job(0, Options.builder().require("agent.speed > 1"), 100),
                        job(0, Options.builder().nodes(2), 100),
                        job(300, Options.builder().on("slow").timeLimit(Duration.ofMinutes(2)), 100)));
        assertThat(starts(schedule)).containsExactly(0L, 50L, 300L);
        assertThat(schedule.runs()).map(Run::runMillis).containsExactly(50_000L, 200_000L, 120_000L);
        assertThat(schedule.runs()).map(Run::cpus).containsExactly(1.0, 2.0, 1.0);
    }

    @Test
    void aPreemptedTaskRunsAgainFromItsStart() {
        Schedule schedule = run(
                "default",
                List.of(Machine.flat(1)),
                List.of(
                        job(0, Options.builder().preemptible(true), 100),
                        job(30, Options.builder().priority(5), 10)));
        assertThat(starts(schedule)).containsExactly(40L, 30L);
        Metrics metrics = Metrics.of("default", schedule);
        assertThat(metrics.preemptions()).isEqualTo(1);
        assertThat(metrics.tasks()).isEqualTo(2);
        assertThat(metrics.predictionAccuracy()).isNull();
    }

    @Test
    void tasksThatNoMachineTakesAreCountedAndHoldNothingUp() {
        Schedule schedule =
                run("fcfs", FOUR, List.of(job(0, Options.builder().resource("gpu", 1), 5, 5), sized(1, 4, 10)));
        assertThat(schedule.unfinished()).isEqualTo(2);
        assertThat(starts(schedule)).containsExactly(1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fcfs", "easy", "default"})
    void aMixedWorkloadFinishesWithinCapacityAndAlwaysTheSameWay(String policy) {
        SplittableRandom random = new SplittableRandom(1);
        List<Submission> jobs = IntStream.range(0, 300)
                .mapToObj(i -> job(
                        i * 10L,
                        Options.builder()
                                .user("u" + random.nextInt(4))
                                .cpus(random.nextInt(1, 5))
                                .nodes(random.nextInt(1, 3))
                                .priority(random.nextInt(2))
                                .preemptible(random.nextBoolean())
                                .estimate(Duration.ofSeconds(random.nextInt(100))),
                        random.longs(2, 1, 60).toArray()))
                .toList();
        List<Machine> machines = IntStream.range(0, 4)
                .mapToObj(i -> Machine.of("m" + i, Resources.of(4, 0, Map.of()), Map.of("speed", 1 + i)))
                .toList();
        Schedule schedule = run(policy, machines, jobs);
        assertThat(schedule.completed()).hasSize(600);
        for (Run run : schedule.runs()) {
            assertThat(run.startMillis()).isGreaterThanOrEqualTo(run.submitMillis());
            assertThat(schedule.runs().stream()
                            .filter(other ->
                                    other.startMillis() <= run.startMillis() && run.startMillis() < other.endMillis())
                            .mapToDouble(Run::cpus)
                            .sum())
                    .isLessThanOrEqualTo(16);
        }
        assertThat(run(policy, machines, jobs)).isEqualTo(schedule);
    }
}
