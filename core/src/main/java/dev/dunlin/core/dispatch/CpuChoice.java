package dev.dunlin.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.CpuRange;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.prediction.Scaling;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** One number of CPUs for a job's tasks, and how the job would fare with it. */
record CpuChoice(int cpus, Openings.Outcome outcome) {
    /** Above this, the counts that are tried lie a few percent apart. */
    private static final int EVERY_COUNT_TO = 64;

    /** More CPUs are not taken for a smaller gain, which is as likely to be noise. */
    private static final double LEAST_GAIN = 1.02;

    /** What it may seem to cost to try a second count, and so learn how the work scales. */
    private static final double PRICE_OF_LEARNING = 1.5;

    private static final Comparator<CpuChoice> SOONEST =
            Comparator.comparingDouble(CpuChoice::finishMillis).thenComparingInt(CpuChoice::cpus);

    private double finishMillis() {
        return outcome.finishMillis();
    }

    /** The counts that are worth trying on these agents, in ascending order. */
    static NavigableSet<Integer> counts(Job job, List<Agent> agents) {
        JobTerms terms = job.terms();
        CpuRange range = requireNonNull(terms.cpuRange());
        NavigableSet<Integer> counts = new TreeSet<>(List.of(range.min()));
        for (Agent agent : agents) {
            counts.add(Math.clamp((long) agent.profile().resources().cpus(), range.min(), range.max()));
        }
        int most = counts.last();
        for (int cpus = range.min(); cpus < most; ) {
            counts.add(cpus);
            int step = cpus < EVERY_COUNT_TO ? 1 : Integer.highestOneBit(cpus) / 16;
            cpus += step - cpus % step;
        }
        return counts;
    }

    /** @param choices in ascending order. The first wins if none is known to finish, since it can start soonest. */
    static CpuChoice best(List<CpuChoice> choices, Scaling scaling, long tasks, int nodes) {
        CpuChoice soonest = choices.stream().min(SOONEST).orElseThrow();
        if (scaling.measured()) {
            return choices.stream()
                    .filter(choice -> choice.finishMillis() <= LEAST_GAIN * soonest.finishMillis())
                    .findFirst()
                    .orElseThrow();
        }
        if (scaling.onlyCpus() == 0) {
            return soonest;
        }
        double tried = scaling.onlyCpus() / nodes;
        // In a narrow range, no count is half or twice another.
        double apart = Math.min(
                2,
                choices.stream()
                        .mapToDouble(choice -> choice.ratioTo(tried))
                        .max()
                        .orElseThrow());
        return choices.stream()
                .filter(choice -> choice.ratioTo(tried) >= apart
                        && choice.finishMillis() <= PRICE_OF_LEARNING * soonest.finishMillis()
                        && choice.bindsOneRound(tasks))
                .min(SOONEST)
                .orElse(soonest);
    }

    private double ratioTo(double other) {
        return Math.max(cpus / other, other / cpus);
    }

    /** A count is chosen anew only when no task of the job runs. */
    private boolean bindsOneRound(long tasks) {
        return outcome.atOnce() == 1 || outcome.atOnce() >= tasks;
    }
}
