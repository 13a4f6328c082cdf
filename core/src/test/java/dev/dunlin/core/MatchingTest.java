package dev.dunlin.core;

import static dev.dunlin.core.TestPool.HOUR;
import static dev.dunlin.core.TestPool.MINUTE;
import static dev.dunlin.core.TestPool.SECOND;
import static dev.dunlin.core.TestPool.task;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Counts;
import dev.dunlin.api.Rule;
import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Waiting;
import dev.dunlin.core.policy.PerformanceRank;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.core.policy.Preference;
import dev.dunlin.core.policy.Priority;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchingTest {
    private static final Resources ONE_CPU = Resources.of(1, 0, Map.of());
    private final TestPool pool = TestPool.simulated();

    @Test
    void requirementsAndNamesNarrowTheAgents() {
        pool.agent("a", 2, Map.of("site", "north"));
        pool.agent("b", 2, Map.of("site", "south"));
        pool.agent("c", 2);
        pool.agent("d", 2);
        pool.settle();
        long south = pool.submit(9, MINUTE, task().require("agent.site != 'north'"));
        long named = pool.submit(9, MINUTE, task().on("d"));
        pool.settle();
        assertThat(pool.runningOn(south)).containsExactly("b", "b");
        assertThat(pool.runningOn(named)).containsExactly("d", "d");
    }

    @Test
    void rulesAndAcceptBindUntilTheyChange() {
        pool.agent("open", 1);
        pool.agent("secure", 1, Map.of("secure", true));
        pool.agent("picky", ONE_CPU, Map.of("secure", true), "task.user == 'bob'", null);
        pool.configure(old -> old.withRule("safe", new Rule("safe", "task.user == 'ann'", "agent.secure")));
        long job = pool.submit(9, MINUTE, task());
        pool.settle();
        assertThat(pool.runningOn(job)).containsExactly("secure");
        assertThat(pool.explain(job).obstacles())
                .map(each -> each.kind() + " " + each.agents())
                .containsExactly("rule 1", "accept 1", "busy 1");
        pool.configure(old -> old.withRule("safe", null));
        pool.settle();
        assertThat(pool.runningOn(job)).containsExactly("open", "secure");
    }

    @Test
    void aChangedFactOpensAndClosesAnAgent() {
        FakeAgent agent = pool.agent("a", 1, Map.of("load", 5));
        long job = pool.submit(2, MINUTE, task().require("agent.load < 1"));
        pool.run(MINUTE);
        assertThat(pool.runs(job)).isEmpty();
        agent.describe(Map.of("load", 0.5));
        pool.settle();
        // Enough values that the classes which they leave empty are swept away.
        for (int load = 2; load < 400; load++) {
            agent.describe(Map.of("load", load));
            pool.run(SECOND);
        }
        assertThat(pool.counts(job)).isEqualTo(new Counts(1, 0, 1, 0, 0, 0, 0));
        agent.describe(Map.of("load", 0));
        pool.finish(job, MINUTE);
    }

    @Test
    void anAgentChoosesAmongEqualsButNotAgainstPriority() {
        pool.agent("a", ONE_CPU, Map.of(), null, "task.user == 'bob'");
        long plain = pool.submit(1, SECOND, task());
        long liked = pool.submit(1, SECOND, task().user("bob"));
        long urgent = pool.submit(1, SECOND, task().user("cy").priority(1));
        pool.finish(plain, MINUTE);
        assertThat(pool.runs()).map(FakeAgent.Run::job).containsExactly(urgent, liked, plain);
    }

    @Test
    void aFlexibleTaskLeavesTheOnlyMachineOfAnotherEvenIfItPrefersIt() {
        pool.agent("fast", 1, Map.of("speed", 9));
        pool.agent("slow", 1, Map.of("speed", 1));
        long flexible = pool.submit(1, SECOND, task().priority(1).prefer("agent.speed"));
        long bound = pool.submit(1, SECOND, task().require("agent.speed > 5"));
        pool.settle();
        assertThat(pool.runningOn(flexible)).containsExactly("slow");
        assertThat(pool.runningOn(bound)).containsExactly("fast");
    }

    @Test
    void tiesTakeTurns() {
        List.of("a", "b", "c", "d").forEach(name -> pool.agent(name, 4));
        for (int i = 0; i < 12; i++) {
            pool.finish(pool.submit(1, SECOND, task()), MINUTE);
        }
        assertThat(pool.runs().stream().collect(Collectors.groupingBy(FakeAgent.Run::agent, Collectors.counting())))
                .isEqualTo(Map.of("a", 3L, "b", 3L, "c", 3L, "d", 3L));
        long job = pool.submit(8, SECOND, task());
        pool.settle();
        assertThat(pool.runningOn(job)).containsExactly("a", "a", "b", "b", "c", "c", "d", "d");
    }

    @ParameterizedTest
    @CsvSource({"preference, idle", "tightest-fit, tight", "performance, fast"})
    void eachPlacementPicksItsOwnAgent(String placement, String chosen) {
        pool.agent("fast", 4, Map.of("speed", 9));
        pool.agent("idle", 4, Map.of("speed", 1));
        pool.agent("tight", 4, Map.of("speed", 1));
        pool.submit(1, HOUR, task().on("fast"));
        pool.submit(3, HOUR, task().on("tight"));
        pool.settle();
        pool.policy("priority/" + placement);
        long job = pool.submit(1, HOUR, task());
        pool.settle();
        assertThat(pool.runningOn(job)).containsExactly(chosen);
    }

    private static Placement placement(BiFunction<Waiting, List<? extends Offer>, ToDoubleFunction<Offer>> scorer) {
        return new Placement() {
            @Override
            public String name() {
                return "own";
            }

            @Override
            public Set<String> facts() {
                return new PerformanceRank().facts();
            }

            @Override
            public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
                return scorer.apply(job, offers);
            }
        };
    }

    private static TestPool withPlugins(Order order, Placement placement, List<Throwable> faults) {
        TestPool pool = new TestPool(PoolSetup.simulated(
                new Policies(List.of(new Priority(), order), List.of(new Preference(), placement), faults::add)));
        pool.policy("own/own");
        return pool;
    }

    @Test
    void performanceRankGivesThePublishedScores() {
        Map<Double, Double> byCpus = new HashMap<>();
        TestPool ranked = withPlugins(
                () -> "own",
                placement((job, offers) -> {
                    ToDoubleFunction<Offer> scorer = new PerformanceRank().scorer(job, offers);
                    offers.forEach(offer -> byCpus.put(offer.cpus(), scorer.applyAsDouble(offer)));
                    return scorer;
                }),
                List.of());
        ranked.agent(
                "a", Resources.of(4, 8192L << 20, Map.of()), Map.of("speed", 5324.8, "bandwidth", 150), null, null);
        ranked.agent(
                "b", Resources.of(2, 4096L << 20, Map.of()), Map.of("speed", 5324.8, "bandwidth", 200), null, null);
        // Two alike, which bring the totals to 19353.6, 1050, 22528 and 18.
        List.of("c", "d")
                .forEach(name -> ranked.agent(
                        name,
                        Resources.of(6, 5120L << 20, Map.of()),
                        Map.of("speed", 4352, "bandwidth", 350),
                        null,
                        null));
        ranked.submit(1, SECOND, task());
        ranked.settle();
        assertThat(byCpus.get(4.0)).isCloseTo(0.2479, Offset.offset(0.0001));
        assertThat(byCpus.get(2.0)).isCloseTo(0.2147, Offset.offset(0.0001));
    }

    @Test
    void aPluginThatThrowsIsReportedAndWorkGoesOn() {
        List<Throwable> faults = new ArrayList<>();
        Order order = new Order() {
            @Override
            public String name() {
                return "own";
            }

            @Override
            public double level(Waiting job) {
                throw new IllegalStateException("level");
            }
        };
        TestPool guarded = withPlugins(
                order,
                placement((_, _) -> _ -> {
                    throw new IllegalStateException("score");
                }),
                faults);
        guarded.agent("a", 1);
        guarded.agent("b", 2);
        guarded.finish(guarded.submit(6, SECOND, task()), 2 * SECOND);
        assertThat(faults).map(Throwable::getMessage).containsOnly("level", "score");
    }
}
