package dev.dunlin.core.projection;

import dev.dunlin.api.CpuRange;
import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobTerms;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * A promise covers the work that was admitted. A job that cannot finish for a reason of its own has no slack, and would
 * otherwise go ahead of everybody until its deadline, however far off that is.
 */
final class Forfeits {
    /** What is left may be this many times what was admitted, and an hour of a CPU more. */
    private static final double GROWTH = 3;

    private static final double LEEWAY_CPU_MILLIS = 3_600_000;

    /** The claims that entitle to nothing for now, each with the reason. */
    final Map<Claim, String> reasons = new HashMap<>();
    /** Of the other claims. */
    final Needs needs;

    /** @param all of these claims, with each job in the survey */
    Forfeits(Survey survey, Needs all, ToLongFunction<Claim> admittedCpuMillis) {
        Needs left = all;
        // A job that several wait for counts for the earliest of them, and for the next once that is out.
        while (judge(survey, left, admittedCpuMillis)) {
            List<Claim> others = left.own.keySet().stream()
                    .filter(claim -> !reasons.containsKey(claim))
                    .toList();
            left = new Needs(survey.scene.workflows(), others, null);
            survey.steps += left.claimOf.size();
        }
        needs = left;
    }

    /** Returns whether it has found any. */
    private boolean judge(Survey survey, Needs left, ToLongFunction<Claim> admittedCpuMillis) {
        int before = reasons.size();
        Map<Claim, Double> work = new HashMap<>();
        left.claimOf.forEach((job, claim) -> {
            work.merge(claim, cpuMillis(survey, job), Double::sum);
            if (job.anyPaused()) {
                reasons.put(claim, "some of the work is paused.");
            }
        });
        work.forEach((claim, cpuMillis) -> {
            if (cpuMillis > GROWTH * (double) admittedCpuMillis.applyAsLong(claim) + LEEWAY_CPU_MILLIS) {
                reasons.putIfAbsent(
                        claim,
                        cpuMillis == RunTime.NEVER
                                ? "its time is no longer known."
                                : "it is far more work than was promised for, so it waits its turn.");
            }
        });
        return reasons.size() > before;
    }

    /** What the tasks that have not started are expected to take. */
    static long cpuMillis(Survey survey, Collection<Job> jobs) {
        return (long) jobs.stream().mapToDouble(job -> cpuMillis(survey, job)).sum();
    }

    private static double cpuMillis(Survey survey, Job job) {
        Batch batch = survey.batchOf(job);
        if (batch == null || batch.waiting() == 0) {
            return 0;
        }
        JobTerms terms = job.terms();
        CpuRange range = terms.cpuRange();
        // It is Dunlin that chooses more of a range, and that must not count against the job.
        double cpus = range == null ? terms.task().needs().cpus() : range.min();
        return batch.time.known() ? (double) batch.waiting() * batch.nodes() * cpus * batch.time.mean() : RunTime.NEVER;
    }
}
