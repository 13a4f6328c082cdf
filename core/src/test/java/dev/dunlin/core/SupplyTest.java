package dev.dunlin.core;

import static dev.dunlin.core.TestPool.ENDLESS;
import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.Allowance;
import dev.dunlin.api.Explanation;
import dev.dunlin.api.Options;
import dev.dunlin.api.ProviderSpec;
import dev.dunlin.core.supply.Report;
import dev.dunlin.core.supply.Supplies;
import dev.dunlin.core.supply.Supply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The test plays the server and the providers, on a virtual clock. */
class SupplyTest {
    private static final Report QUEUED = new Report(Report.Phase.QUEUED, "It is pending.");
    private static final Report FAILED = new Report(Report.Phase.ENDED, "Out of quota.");

    private TestPool pool = TestPool.simulated();
    private final Map<String, Supply> stored = new TreeMap<>();
    private final Map<String, Report> reports = new HashMap<>();
    private final List<Long> startedAt = new ArrayList<>();
    private final List<String> released = new ArrayList<>();

    /** What becomes of each allocation that is asked for. */
    private Consumer<String> onStart = name -> reports.put(name, QUEUED);

    private static ProviderSpec.Builder spec(int max, int cpus) {
        return ProviderSpec.slurm().max(max).cpus(cpus).idle(Duration.ofSeconds(30));
    }

    private void define(String name, ProviderSpec.Builder spec) {
        save(Supply.of(name, spec.build(), "ann"));
    }

    private void save(Supply supply) {
        stored.put(supply.name(), supply);
        pool.handle(new Event.ProvidersChanged(List.copyOf(stored.values())));
    }

    private void run(long millis) {
        for (long second = 0; second < millis / SECOND; second++) {
            pool.run(SECOND);
            List.copyOf(stored.keySet()).forEach(this::tend);
        }
    }

    private void tend(String name) {
        Supplies.Verdict verdict = pool.core().supplies().review(stored.get(name), reports, pool.now());
        Supply supply = verdict.supply();
        for (Allocation allocation : supply.allocations()) {
            if (allocation.state() == Allocation.State.RELEASING) {
                pool.core()
                        .agent(allocation.name())
                        .ifPresent(agent -> assertThat(agent.shares()).isEmpty());
                pool.kill(allocation.name());
                released.add(allocation.name());
                supply = supply.without(allocation.name());
            }
        }
        for (int i = 0; i < verdict.starts(); i++) {
            startedAt.add(pool.now());
            String agent = name + "-" + startedAt.size();
            supply = supply.plus(new Allocation(agent, Allocation.State.STARTING, pool.now(), null, false, null));
            onStart.accept(agent);
        }
        assertThat(supply.allocations()).hasSizeLessThanOrEqualTo(supply.spec().max());
        save(supply);
    }

    private int held(String name) {
        return stored.get(name).allocations().size();
    }

    @Test
    void startsJustEnoughAfterTheWaitAndCancelsWhatIsNoLongerNeeded() {
        define("a", spec(10, 4));
        pool.agent("own", 2);
        long job = pool.submit(11, ENDLESS, task());

        run(4 * SECOND);
        assertThat(held("a")).isZero();
        run(HOUR);
        assertThat(startedAt).as("nine tasks, and no time limit in the queue").hasSize(3);
        assertThat(pool.explain(job).summary()).contains("no room", "has asked for 3 machines. It is pending.");

        pool.cancel(job);
        run(31 * SECOND);
        assertThat(held("a")).isZero();
        assertThat(stored.get("a").failure()).isNull();
    }

    @Test
    void keepsAMachineWhileEvenBriefTasksComeAndReleasesItWhenIdle() {
        define("a", spec(2, 4));
        onStart = name -> pool.agent(name, 4);
        pool.submit(1, 100, task());
        for (int i = 0; i < 10; i++) {
            run(20 * SECOND);
            pool.submit(1, 100, task());
        }
        pool.submit(1, 5 * MINUTE, task());
        run(5 * MINUTE + 20 * SECOND);
        assertThat(released).isEmpty();

        run(15 * SECOND);
        assertThat(released).containsExactly("a-1");
        assertThat(startedAt).hasSize(1);
    }

    @Test
    void workPastACapGoesToTheNextProvider() {
        define("a", spec(2, 4));
        define("b", spec(9, 2));
        long job = pool.submit(13, ENDLESS, task());

        run(MINUTE);

        assertThat(List.of(held("a"), held("b"))).containsExactly(2, 3);
        assertThat(pool.explain(job).verdict()).isEqualTo(Explanation.Verdict.STARTING);
        assertThat(pool.core().warnings(job, pool.now())).isEmpty();
    }

    @Test
    void startsNothingForWorkThatItsAgentsCouldNotRun() {
        define(
                "a",
                spec(2, 4).attribute("site=hpc").wallTime(Duration.ofHours(1)).accept("task.priority >= 0"));
        Map<String, Options.Builder> cases = Map.of(
                "have no room for 8 CPUs", task().cpus(8),
                "have no room for 1 CPU, gpu=1", task().resource("gpu", 1),
                "do not meet agent.site == 'lab'", task().require("agent.os == 'linux' && agent.site == 'lab'"),
                "may not run the tasks of bob", task().user("bob"),
                "are not named by --on", task().on("a"),
                "do not accept", task().priority(-1),
                "too short for a task of 2h", task().estimate(Duration.ofHours(2)),
                "may have only 2 machines", task().nodes(3));
        cases.forEach((why, options) -> {
            long job = pool.submit(1, SECOND, options);
            run(10 * SECOND);
            assertThat(pool.explain(job).verdict()).isEqualTo(Explanation.Verdict.IMPOSSIBLE);
            assertThat(pool.explain(job).advice()).anyMatch(advice -> advice.contains(why));
        });

        assertThat(startedAt).isEmpty();
    }

    @Test
    void startsNothingForWorkThatALimitHoldsBack() {
        define("a", spec(100, 1).allowUser("bob"));
        pool.configure(old -> old.withUser("bob", new Allowance(1, 3)).withResource("licence", 4L));
        pool.submit(50, ENDLESS, task().maxRunning(2));
        pool.submit(50, ENDLESS, task().user("bob"));
        pool.submit(50, ENDLESS, task().user("bob").priority(1));
        pool.submit(50, ENDLESS, task().resource("licence", 1));

        pool.handle(new Event.Paused(true));
        run(MINUTE);
        assertThat(held("a")).isZero();
        pool.handle(new Event.Paused(false));
        run(MINUTE);
        assertThat(held("a")).isEqualTo(2 + 3 + 4);
    }

    @Test
    void failuresBackOffOneAtATimeUntilAMachineIsOfUse() {
        define("a", spec(5, 1));
        onStart = name -> reports.put(name, FAILED);
        long job = pool.submit(50, ENDLESS, task());

        run(2 * HOUR);
        List<Long> pauses = IntStream.range(5, startedAt.size())
                .mapToObj(i -> (startedAt.get(i) - startedAt.get(i - 1)) / SECOND - 1)
                .toList();
        assertThat(pauses).startsWith(2L, 4L, 8L, 16L).endsWith(900L, 900L);
        assertThat(pool.explain(job).summary()).contains("times in a row, and tries again in", "Out of quota.");

        onStart = name -> pool.agent(name, 1);
        run(16 * MINUTE);
        assertThat(pool.runningOn(job)).hasSize(5);
        assertThat(stored.get("a").failure()).isNull();
    }

    @Test
    void aStartThatNeverJoinsTimesOutAndIsNotStoppedBefore() {
        define("a", spec(1, 1).startTimeout(Duration.ofMinutes(3)));
        onStart = _ -> {};
        long job = pool.submit(1, SECOND, task());
        run(10 * SECOND);
        pool.cancel(job);

        run(2 * MINUTE);
        assertThat(released).isEmpty();
        run(MINUTE);
        assertThat(released).hasSize(1);
        assertThat(stored.get("a").failure().message()).isEqualTo("Its agent did not join within 3m.");
    }

    @Test
    void oneMachineShowsWhatTheDefinitionLeavesOpen() {
        define("a", spec(10, 0));
        onStart = name -> pool.agent(name, 4, Map.of("os", "linux"));
        long never = pool.submit(100, SECOND, task().require("agent.os == 'macos'"));
        run(10 * MINUTE);
        assertThat(startedAt).hasSize(1);
        assertThat(held("a")).isZero();
        assertThat(pool.explain(never).verdict()).isEqualTo(Explanation.Verdict.IMPOSSIBLE);

        pool.submit(9, ENDLESS, task());
        run(MINUTE);
        assertThat(held("a")).isEqualTo(3);
    }

    @Test
    void machinesThatTakeNoneOfTheWorkCountAsFailures() {
        define("a", spec(1, 1));
        onStart = name -> pool.agent(name, 1, Map.of("load", 9.0));
        pool.submit(1, SECOND, task().require("agent.load < 1"));

        run(2 * HOUR);

        assertThat(startedAt).hasSizeBetween(5, 20);
        assertThat(stored.get("a").failure().message()).contains("could run none of the work");
    }

    @Test
    void agentsAreKeptUntilATaskOnSeveralNodesHasThemAll() {
        define("a", spec(5, 4));
        long job = pool.submit(1, MINUTE, task().nodes(3));
        run(10 * SECOND);
        pool.agent("a-1", 4);
        run(10 * MINUTE);
        pool.agent("a-2", 4);
        run(10 * MINUTE);
        pool.agent("a-3", 4);
        run(2 * MINUTE);

        assertThat(pool.counts(job).succeeded()).isEqualTo(1);
        assertThat(released).hasSize(3);
        assertThat(startedAt).hasSize(3);
    }

    @Test
    void aPausedProviderLetsTasksFinishAndKeepsNothingIdle() {
        define("a", spec(2, 1));
        long job = pool.submit(2, MINUTE, task());
        run(10 * SECOND);
        pool.agent("a-1", 1);
        run(SECOND);
        save(stored.get("a").with(Supply.Mode.PAUSED));

        run(SECOND);
        assertThat(released).containsExactly("a-2");
        run(2 * MINUTE + SECOND);
        assertThat(pool.counts(job).succeeded()).isEqualTo(2);
        assertThat(held("a")).isZero();
    }

    @Test
    void throughFailuresAndRestartsAllWorkEndsAndEveryMachineIsReleased() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            pool = TestPool.simulated();
            startedAt.clear();
            released.clear();
            reports.clear();
            stored.clear();
            define("a", spec(3, 2).startTimeout(Duration.ofSeconds(20)));
            onStart = name -> {
                switch (random.nextInt(8)) {
                    case 0 -> reports.put(name, FAILED);
                    case 1 -> {}
                    default -> pool.agent(name, 2);
                }
            };
            for (int step = 0; step < 10; step++) {
                pool.submit(1 + random.nextInt(6), 1 + random.nextInt(20_000), task().cpus(1 + random.nextInt(2)));
                run(random.nextInt(60) * SECOND);
                if (random.nextInt(3) == 0) {
                    pool.restart();
                    save(stored.get("a"));
                }
            }
            run(15 * MINUTE);

            assertThat(pool.jobs())
                    .as("seed %d", seed)
                    .allMatch(job -> pool.counts(job).finished());
            assertThat(released).as("seed %d", seed).hasSameSizeAs(startedAt).doesNotHaveDuplicates();
        }
    }
}
