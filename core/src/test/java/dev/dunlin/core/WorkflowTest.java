package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Counts;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobState;
import dev.dunlin.api.Step;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobDelta;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.job.Links;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.StepGraph;
import dev.dunlin.protocol.StepIds;
import dev.dunlin.protocol.Sweep;
import dev.dunlin.protocol.ToAgent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkflowTest {
    private static final long JOB = 1;

    private final Pool core = new Pool(PoolSetup.simulated(Policies.builtIn()));
    private final Map<Long, List<Change>> stored = new TreeMap<>();
    private final Map<Long, Counts> counts = new HashMap<>();
    private final Map<Long, JobSpec> specs = new HashMap<>();
    private final Deque<Held> running = new ArrayDeque<>();
    private final List<String> started = new ArrayList<>();
    private final Set<String> failing = new HashSet<>();
    private final List<String> skipsTold = new ArrayList<>();
    private long now = HOUR;

    private record Held(long part, int task, int attempt, String name) {}

    private static JobSpec step(Step place, int tasks) {
        return JobSpec.command("true")
                .array("1-" + tasks)
                .options(TestPool.task().build())
                .as(place);
    }

    private void agent(int cpus) {
        core.handle(
                new Event.AgentJoined(new FromAgent.Hello(
                        new AgentProfile("a", "1", Resources.of(cpus, 0, Map.of()), 0, 0, null, null, null),
                        Map.of(),
                        List.of())),
                now);
    }

    private void submit(JobSpec... steps) {
        List<JobSpec> ordered = new StepGraph(List.of(steps), _ -> 0).byCriticalPath(1);
        Map<String, Long> ids = new HashMap<>();
        for (JobSpec spec : ordered) {
            long id = StepIds.of(JOB, ids.size());
            ids.put(spec.step().name(), id);
            add(id, spec, Links.of(spec.step(), ids::get, List.of()));
        }
    }

    private void submitAfter(long id, Long... upstream) {
        add(id, step(Step.named("job" + id), 1), Links.toJobs(List.of(upstream)));
    }

    private void add(long id, JobSpec spec, Links links) {
        specs.put(id, spec);
        core.handle(new Event.Submitted(id, JobTerms.of(spec), new Sweep(spec).tasks(), 0), now);
        core.handle(new Event.Linked(id, links), now);
    }

    private void round() {
        Decisions decisions = core.decide(now);
        for (JobDelta delta : decisions.jobs()) {
            counts.put(delta.job(), delta.counts());
            delta.dropped().forEach(dropped -> skipsTold.add(dropped.tasks()));
            if (!delta.changes().isEmpty()) {
                if (delta.changes().getFirst() instanceof Change.Snapshot) {
                    stored.remove(delta.job());
                }
                stored.computeIfAbsent(delta.job(), _ -> new ArrayList<>()).addAll(delta.changes());
            }
        }
        for (Effect effect : decisions.effects()) {
            if (effect.message() instanceof ToAgent.Assign assign) {
                JobSpec spec = specs.get(assign.job());
                for (int i = 0; i < assign.tasks().length; i++) {
                    String name = spec.step().name()
                            + new Sweep(spec)
                                    .values(assign.tasks()[i], new byte[0])
                                    .getFirst();
                    started.add(name);
                    running.add(new Held(assign.job(), assign.tasks()[i], assign.attempts()[i], name));
                }
            }
        }
    }

    /** Tasks end one at a time, in the order in which they started. */
    private void runToTheEnd() {
        for (round(); !running.isEmpty(); round()) {
            Held task = running.remove();
            now += SECOND;
            Attempt report = Attempt.unmeasured(
                    task.task(),
                    task.attempt(),
                    "a",
                    TaskState.SUCCEEDED,
                    failing.contains(task.name()) ? Cause.EXIT : null,
                    null,
                    1);
            core.handle(new Event.AgentSpoke("a", List.of(new FromAgent.Ended(task.part(), List.of(report)))), now);
        }
    }

    private void reopen(long job) {
        stored.forEach((id, changes) -> {
            if (StepIds.job(id) == job) {
                core.handle(new Event.Restored(Job.replay(id, changes)), now);
            }
        });
    }

    private Set<String> skipReasons() {
        return stored.entrySet().stream()
                .flatMap(each -> Job.replay(each.getKey(), each.getValue()).tasks().skips().keySet().stream())
                .collect(Collectors.toSet());
    }

    @Test
    void brokenChainIsSkippedInTheNameOfItsCauseAndOneRetryRevivesIt() {
        agent(4);
        failing.add("a1");
        submit(
                step(Step.named("c").after("b"), 1),
                step(Step.named("b").after("a"), 2),
                step(Step.named("a"), 2),
                step(Step.named("other"), 1));
        runToTheEnd();
        assertThat(counts.get(JOB)).isEqualTo(new Counts(0, 0, 2, 1, 0, 3, 0));
        assertThat(skipReasons()).containsExactly("The step 'a' failed.");
        assertThat(core.listing(JOB)).isEmpty();

        failing.clear();
        started.clear();
        reopen(JOB);
        core.handle(new Event.Retried(JOB, null), now);
        runToTheEnd();
        assertThat(started).containsExactly("a1", "b1", "b2", "c1");
        assertThat(counts.get(JOB).state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aPausedStepThatWasSkippedIsPausedAgainAfterARetry() {
        agent(1);
        failing.add("build1");
        submit(step(Step.named("build"), 1), step(Step.named("ship").after("build"), 1));
        core.handle(new Event.TasksPaused(JOB, 2), now);
        runToTheEnd();
        assertThat(counts.get(JOB).skipped()).isOne();

        failing.clear();
        reopen(JOB);
        core.handle(new Event.Retried(JOB, null), now);
        runToTheEnd();
        assertThat(started).containsExactly("build1", "build1");
        assertThat(counts.get(JOB).state()).isEqualTo(JobState.PAUSED);

        core.handle(new Event.TasksResumed(JOB, null), now);
        runToTheEnd();
        assertThat(counts.get(JOB).state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aSkipThatOutlastsARetryIsToldOnce() {
        agent(1);
        failing.addAll(List.of("a1", "a2"));
        submit(step(Step.named("a"), 2), step(Step.named("b").afterEach("a"), 2));
        runToTheEnd();
        assertThat(skipsTold).containsExactly("3", "4");

        reopen(JOB);
        core.handle(new Event.Retried(JOB, 1), now);
        runToTheEnd();

        // Only the first has waited again.
        assertThat(skipsTold).containsExactly("3", "4", "3");
        assertThat(counts.get(JOB).skipped()).isEqualTo(2);
    }

    @Test
    void pairedTasksWaitOnlyForTheirCounterparts() {
        agent(3);
        failing.add("a2");
        submit(
                step(Step.named("a"), 3),
                step(Step.named("b").afterEach("a"), 3),
                step(Step.named("mend").afterEach("a").when(Step.When.FAILURE), 3));
        round();
        running.addLast(running.removeFirst()); // the first of them is slow
        runToTheEnd();
        assertThat(started).containsExactly("a1", "a2", "a3", "mend2", "b3", "b1");
        assertThat(counts.get(JOB)).isEqualTo(new Counts(0, 0, 5, 1, 0, 3, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stepsOnFailureAndAlways(boolean fails) {
        agent(1);
        failing.add(fails ? "build1" : "");
        submit(
                step(Step.named("build"), 1),
                step(Step.named("ship").after("build"), 1),
                step(Step.named("alert").after("ship").when(Step.When.FAILURE), 1),
                step(Step.named("page").after("alert"), 1),
                step(Step.named("tidy").after("page", "ship").when(Step.When.ALWAYS), 1));
        runToTheEnd();
        assertThat(started)
                .isEqualTo(fails ? List.of("build1", "alert1", "page1", "tidy1") : List.of("build1", "ship1", "tidy1"));
        assertThat(counts.get(JOB).state()).isEqualTo(fails ? JobState.FAILED : JobState.SUCCEEDED);
    }

    @Test
    void criticalPathGoesFirst() {
        agent(1);
        JobSpec slow = step(Step.named("slow"), 1)
                .options(
                        TestPool.task().estimate(Duration.ofMillis(10 * MINUTE)).build());
        submit(
                step(Step.named("leaf"), 1),
                step(Step.named("root"), 1),
                step(Step.named("next").after("root"), 1),
                slow);
        runToTheEnd();
        assertThat(started).containsExactly("slow1", "root1", "leaf1", "next1");
    }

    @Test
    void jobsWaitForJobs() {
        agent(4);
        failing.add("a1");
        submit(step(Step.named("a"), 1), step(Step.named("b").after("a"), 1));
        submitAfter(2, JOB);
        submitAfter(3, 2L);
        round();
        assertThat(core.explain(3, now).orElseThrow().summary()).isEqualTo("It waits for job 2.");
        runToTheEnd();
        assertThat(counts.get(3L).state()).isEqualTo(JobState.FAILED);
        assertThat(skipReasons()).containsExactlyInAnyOrder("The step 'a' failed.", "Job 1 did not succeed.");

        failing.clear();
        reopen(JOB);
        core.handle(new Event.Retried(JOB, null), now);
        for (long job = 2; job <= 3; job++) {
            reopen(job);
            core.handle(new Event.Unskipped(job), now);
        }
        runToTheEnd();
        assertThat(started).containsExactly("a1", "a1", "b1", "job21", "job31");
    }

    @Property(seed = "1", tries = 150)
    void noEdgeIsEverBroken(@ForAll long seed) {
        WorkflowTest test = new WorkflowTest();
        Random random = new Random(seed);
        test.agent(1 + random.nextInt(5));
        List<JobSpec> steps = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            Step place = Step.named("s" + i + "_");
            for (int other = 0; other < i; other++) {
                int kind = random.nextInt(6);
                place = kind == 0
                        ? place.after("s" + other + "_")
                        : kind == 1 ? place.afterEach("s" + other + "_") : place;
            }
            steps.add(step(place, 3));
            test.failing.add("s" + i + "_" + (1 + random.nextInt(30)));
        }
        test.submit(steps.toArray(JobSpec[]::new));
        test.runToTheEnd();

        for (JobSpec spec : steps) {
            for (int index = 1; index <= 3; index++) {
                String own = Integer.toString(index);
                List<String> needed = Stream.concat(
                                spec.step().after().stream().flatMap(name -> Stream.of(name + 1, name + 2, name + 3)),
                                spec.step().afterEach().stream().map(name -> name + own))
                        .toList();
                int at = test.started.indexOf(spec.step().name() + own);
                assertThat(at >= 0)
                        .isEqualTo(test.started.containsAll(needed) && Collections.disjoint(needed, test.failing));
                assertThat(at < 0 || test.started.subList(0, at).containsAll(needed))
                        .isTrue();
            }
        }
        assertThat(test.counts.get(JOB).ended()).isEqualTo(24);
    }
}
