package dev.dunlin.simulator.federation;

import dev.dunlin.api.DiscoveryStrategy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Searches for one strategy for all pools, with a greater speed x efficiency than each of the given plans and no lower
 * success rate. From the best of those it changes one setting at a time for as long as that helps. What it finds must
 * then win again on seeds that the search has not seen.
 */
public final class Advisor {
    private static final int SEARCH_SEEDS = 2;
    private static final int CHECK_SEEDS = 3;
    private static final int MOST_ROUNDS = 4;

    /** A smaller gain is not worth a change, and may be chance. */
    private static final double GAIN = 1.01;

    /** A candidate that is this far behind on the first seed is not played on the others. */
    private static final double HOPELESS = 0.95;

    private static final long YEAR_MILLIS = 365 * 86_400_000L;

    /** Means over the seeds of the check. */
    public record Score(String strategy, double speed, double efficiency, double merit, double successRate) {}

    /**
     * @param strategy null if nothing was found that beats the plans
     * @param scores of the plans, then of the best that the search found
     * @param tried how many strategies the search has played
     */
    public record Advice(
            @Nullable DiscoveryStrategy strategy,
            List<Score> scores,
            int tried,
            List<Long> searchSeeds,
            List<Long> checkSeeds) {}

    public static final String ADVISED = "advised";

    private final Model model;
    private final List<Long> seeds;
    private final Set<DiscoveryStrategy> tried = new HashSet<>();
    private final List<List<Outcome>> rivals = new ArrayList<>();
    private final Model.Plan base;
    private DiscoveryStrategy best;
    private List<Outcome> bestOutcomes;

    private Advisor(Model model, Map<String, Model.Plan> plans) {
        this.model = model;
        seeds = seeds(0, SEARCH_SEEDS);
        List<Model.Plan> given = List.copyOf(plans.values());
        given.forEach(plan -> rivals.add(play(plan, seeds)));
        bestOutcomes = Collections.max(
                rivals,
                Comparator.comparing((List<Outcome> each) -> servesAsWell(each)).thenComparingDouble(Advisor::merit));
        base = given.get(rivals.indexOf(bestOutcomes));
        best = base.all();
    }

    /** The best of the plans is also the one whose scopes and hops are kept. */
    public static Advice advise(Model model, Map<String, Model.Plan> plans) {
        Advisor advisor = new Advisor(model, plans);
        advisor.search();
        return advisor.check(plans);
    }

    private List<Long> seeds(int skipped, int count) {
        return IntStream.range(skipped, skipped + count)
                .mapToObj(i -> model.seed() + i)
                .toList();
    }

    private List<Outcome> play(Model.Plan plan, List<Long> with) {
        return with.stream()
                .map(seed -> FederationRun.total(model.withSeed(seed), plan))
                .toList();
    }

    private static double merit(List<Outcome> outcomes) {
        return outcomes.stream().mapToDouble(Outcome::merit).average().orElseThrow();
    }

    private boolean servesAsWell(List<Outcome> outcomes) {
        return servesAsWell(outcomes, rivals);
    }

    /** On each seed that it was played with. */
    private static boolean servesAsWell(List<Outcome> outcomes, List<List<Outcome>> others) {
        return IntStream.range(0, outcomes.size())
                .allMatch(i -> others.stream()
                        .allMatch(other ->
                                other.get(i).served() <= outcomes.get(i).served()));
    }

    private void search() {
        // Two good places to start, in case the given plans are far from any.
        consider(best.following(DiscoveryStrategy.DEFAULT));
        consider(best.following(DiscoveryStrategy.DEFAULT.with("push-up", "growth")));
        for (int round = 0; round < MOST_ROUNDS; round++) {
            DiscoveryStrategy before = best;
            choices().forEach((setting, values) -> values.forEach(value -> consider(best.with(setting, value))));
            if (best.equals(before)) {
                return;
            }
        }
    }

    private Map<String, List<String>> choices() {
        Map<String, List<String>> choices = new LinkedHashMap<>();
        choices.put("push-up", values(List.of("growth", "change", "never"), 10));
        choices.put("cache", values(List.of("off", "on"), 10, 50));
        choices.put("pull-parent", values(List.of("never"), 10, 20, 50, 200));
        choices.put("push-down", values(List.of("never", "growth", "change"), 50));
        choices.put("pull-children", values(List.of("never"), 10, 100));
        choices.put("lifetime", values(List.of("none"), 100));
        return choices;
    }

    private List<String> values(List<String> words, int... steps) {
        return Stream.concat(
                        words.stream(),
                        IntStream.of(steps).mapToObj(count -> Math.min(count * model.stepMillis(), YEAR_MILLIS) + "ms"))
                .toList();
    }

    private void consider(DiscoveryStrategy candidate) {
        if (!tried.add(candidate)) {
            return;
        }
        Model.Plan plan = base.following(candidate);
        List<Outcome> outcomes = new ArrayList<>(play(plan, seeds.subList(0, 1)));
        boolean anyWillDo = !servesAsWell(bestOutcomes);
        if (!servesAsWell(outcomes)
                || (!anyWillDo
                        && merit(outcomes) < HOPELESS * bestOutcomes.getFirst().merit())) {
            return;
        }
        outcomes.addAll(play(plan, seeds.subList(1, seeds.size())));
        if (servesAsWell(outcomes) && (anyWillDo || merit(outcomes) > GAIN * merit(bestOutcomes))) {
            best = candidate;
            bestOutcomes = outcomes;
        }
    }

    private Advice check(Map<String, Model.Plan> plans) {
        List<Long> fresh = seeds(SEARCH_SEEDS, CHECK_SEEDS);
        List<Score> scores = new ArrayList<>();
        List<List<Outcome>> others = new ArrayList<>();
        plans.forEach((name, plan) -> {
            others.add(play(plan, fresh));
            scores.add(score(name, others.getLast()));
        });
        List<Outcome> advised = play(base.following(best), fresh);
        scores.add(score(ADVISED, advised));
        boolean wins = servesAsWell(advised, others)
                && others.stream().allMatch(other -> merit(advised) > GAIN * merit(other));
        return new Advice(wins ? best : null, scores, tried.size(), seeds, fresh);
    }

    private static Score score(String name, List<Outcome> outcomes) {
        return new Score(
                name,
                outcomes.stream().mapToDouble(Outcome::speed).average().orElseThrow(),
                outcomes.stream().mapToDouble(Outcome::efficiency).average().orElseThrow(),
                merit(outcomes),
                outcomes.stream().mapToDouble(Outcome::successRate).average().orElseThrow());
    }
}
