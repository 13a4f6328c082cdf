package dev.dunlin.core.components;

import dev.dunlin.core.components.Problem.Bid;
import dev.dunlin.core.components.Problem.Flow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Places components by simulated annealing, from the placements that use one site and from random ones. The number of
 * steps follows from the problem's size alone, so a problem always gets the same answer.
 */
public final class Planner {
    /** Each further site can fail or be late, so spreading out, or leaving home, must gain this much. */
    private static final double LEAST_GAIN = 0.01;

    private static final int RUNS = 12;
    private static final int STEPS_PER_PART = 1500;
    private static final long MOST_EFFORT = 30_000_000;
    private static final double HOT = 0.15;
    private static final double COLD = 0.002;
    private static final double WEIGHT_OF_MEAN = 0.25;

    /** One part of a placement. */
    public record Placed(int site, double startMillis, double transferMillis, double runMillis) {}

    public record Placement(List<Placed> parts, double millis) {}

    /** @param gathered the best with all parts on one site, except those that are fixed */
    public record Result(Placement chosen, Optional<Placement> gathered) {}

    private final Problem problem;
    private final Costs costs;
    private final SplittableRandom random = new SplittableRandom(1);
    private final int parts;
    private final int[] movable;
    private final double meanCpus;
    private int[] best = {};
    private double bestMillis = Double.POSITIVE_INFINITY;
    private double bestMeanMillis;

    private Planner(Problem problem) {
        this.problem = problem;
        costs = new Costs(problem);
        parts = problem.parts().size();
        movable =
                IntStream.range(0, parts).filter(part -> bids(part).size() > 1).toArray();
        meanCpus = problem.parts().stream()
                .mapToDouble(Problem.Part::cpus)
                .average()
                .orElse(1);
    }

    /** Empty if it finds no way to fit the parts that run together. Each part needs a bid. */
    public static Optional<Result> plan(Problem problem) {
        return new Planner(problem).search();
    }

    private List<Bid> bids(int part) {
        return problem.parts().get(part).bids();
    }

    private Optional<Result> search() {
        List<int[]> starts = new ArrayList<>();
        Optional<Placement> gathered = Optional.empty();
        for (int site = 0; site < problem.sites().size(); site++) {
            int[] sites = gather(site);
            starts.add(sites);
            int only = site;
            var _ = energy(sites);
            if (costs.excess == 0
                    && IntStream.of(movable).allMatch(part -> sites[part] == only)
                    && gathered.map(earlier -> gains(costs.millis, earlier)).orElse(true)) {
                gathered = Optional.of(describe(sites));
            }
        }
        starts.sort(Comparator.comparingDouble(this::energy));
        int steps = (int) Math.min((long) STEPS_PER_PART * movable.length, MOST_EFFORT / RUNS / costs.effort());
        for (int run = 0; run < RUNS && steps > 0; run++) {
            anneal(run < Math.min(RUNS / 2, starts.size()) ? starts.get(run) : scatter(), steps, HOT);
        }
        if (best.length == 0) {
            return Optional.empty();
        }
        anneal(best.clone(), steps, 4 * COLD);
        return Optional.of(
                new Result(gathered.filter(one -> !gains(bestMillis, one)).orElseGet(() -> describe(best)), gathered));
    }

    private static boolean gains(double millis, Placement over) {
        return millis < over.millis() * (1 - LEAST_GAIN);
    }

    /** A part that cannot be there goes where it is quickest. */
    private int[] gather(int site) {
        return IntStream.range(0, parts)
                .map(part -> costs.allows(part, site)
                        ? site
                        : bids(part).stream()
                                .min(Comparator.comparingDouble(bid -> bid.waitMillis() + bid.runMillis()))
                                .orElseThrow()
                                .site())
                .toArray();
    }

    private int[] scatter() {
        return IntStream.range(0, parts).map(this::anySite).toArray();
    }

    private int anySite(int part) {
        return bids(part).get(random.nextInt(bids(part).size())).site();
    }

    /** On a logarithmic scale, so that a temperature means the same for seconds and for days. It notes the best too. */
    private double energy(int[] sites) {
        costs.time(sites);
        if (costs.excess == 0
                && (costs.millis < bestMillis || (costs.millis == bestMillis && costs.meanMillis < bestMeanMillis))) {
            best = sites.clone();
            bestMillis = costs.millis;
            bestMeanMillis = costs.meanMillis;
        }
        double penalty = costs.excess == 0 ? 0 : 0.1 + costs.excess / meanCpus;
        // Until anything fits, no gain in time may outweigh it.
        return Math.log(1 + costs.millis + WEIGHT_OF_MEAN * costs.meanMillis) + (best.length == 0 ? 100 : 1) * penalty;
    }

    private void anneal(int[] sites, int steps, double from) {
        int[] next = sites.clone();
        double energy = energy(sites);
        double cooling = Math.pow(COLD / from, 1.0 / steps);
        double temperature = from;
        for (int step = 0; step < steps; step++, temperature *= cooling) {
            System.arraycopy(sites, 0, next, 0, parts);
            vary(next);
            double proposed = energy(next);
            if (proposed <= energy || random.nextDouble() < Math.exp((energy - proposed) / temperature)) {
                System.arraycopy(next, 0, sites, 0, parts);
                energy = proposed;
            }
        }
    }

    /** Parts that share much data are stuck where they are unless they can move as one. */
    private void vary(int[] sites) {
        int part = movable[random.nextInt(movable.length)];
        int from = sites[part];
        int to = anySite(part);
        int kind = random.nextInt(8);
        if (kind < 2 || (kind >= 5 && problem.flows().isEmpty())) {
            sites[part] = to;
        } else if (kind == 2) {
            int other = movable[random.nextInt(movable.length)];
            move(sites, part, sites[other]);
            move(sites, other, from);
        } else if (kind < 5) {
            for (int other : movable) {
                if (sites[other] == from) {
                    move(sites, other, to);
                } else if (kind == 3 && sites[other] == to) {
                    move(sites, other, from);
                }
            }
        } else {
            Flow flow = problem.flows().get(random.nextInt(problem.flows().size()));
            int meeting = kind == 5 ? to : sites[kind == 6 ? flow.from() : flow.to()];
            move(sites, flow.from(), meeting);
            move(sites, flow.to(), meeting);
        }
    }

    private void move(int[] sites, int part, int site) {
        if (costs.allows(part, site)) {
            sites[part] = site;
        }
    }

    private Placement describe(int[] sites) {
        costs.time(sites);
        return new Placement(
                IntStream.range(0, parts)
                        .mapToObj(part -> new Placed(
                                sites[part],
                                costs.start[part],
                                costs.transfer[part],
                                costs.runMillis(part, sites[part])))
                        .toList(),
                costs.millis);
    }
}
