package dev.dunlin.core;

import dev.dunlin.api.Counts;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import dev.dunlin.protocol.Resources;
import java.util.Collection;
import java.util.function.ToLongFunction;

/**
 * The pool in sums. Taking it walks all jobs and agents, so that no task has to keep them up to date.
 *
 * @param jobs those that are unfinished, with each step of a workflow as one
 * @param tasks of those jobs
 * @param longestWaitMillis of the jobs that are ready and of which nothing has started
 * @param agents those that are connected, whose resources are counted
 */
public record Census(long jobs, Counts tasks, long longestWaitMillis, int agents, Resources offered, Resources used) {
    static Census of(Collection<Job> all, ToLongFunction<Job> running, Collection<Agent> fleet, long now) {
        long jobs = 0;
        Counts tasks = Counts.NONE;
        long oldest = now;
        for (Job job : all) {
            if (!job.finished()) {
                jobs++;
                tasks = tasks.plus(job.counts(running.applyAsLong(job)), 1);
                oldest = job.begun() || job.readyCount() == 0 ? oldest : Math.min(oldest, job.queuedAtMillis());
            }
        }
        int agents = 0;
        Resources offered = Resources.NONE;
        Resources free = Resources.NONE;
        for (Agent agent : fleet) {
            if (agent.connected() && !agent.loan()) {
                agents++;
                offered = offered.plus(agent.profile().resources(), 1);
                free = free.plus(agent.free(), 1);
            }
        }
        return new Census(jobs, tasks, now - oldest, agents, offered, offered.plus(free, -1));
    }
}
