package dev.dunlin.cli;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Scheduling;
import dev.dunlin.client.http.Api;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.simulator.Machine;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a pool has run, in the form in which the simulator replays it.
 *
 * @param machines its agents as they are now
 */
record PoolHistory(Workload workload, List<Machine> machines, Scheduling settings) {
    private static final int PAGE = 4096;

    /** @param limit of jobs, counted from the oldest */
    static PoolHistory read(Api api, int limit) {
        List<AgentStatus> agents = api.agents();
        Map<String, Double> speeds =
                agents.stream().map(Machine::like).collect(Collectors.toMap(Machine::name, Machine::speed));
        // An agent that has left counts as an average one.
        double usualSpeed =
                speeds.values().stream().mapToDouble(speed -> speed).average().orElse(1);
        List<Submission> submissions = new ArrayList<>();
        long skipped = 0;
        for (JobStatus job : jobs(api)) {
            if (submissions.size() == limit) {
                break;
            }
            long[] runMillis = job.embedded()
                    ? new long[0]
                    : api.tasks(job.id(), null, PAGE)
                            .filter(task -> task.step() == null) // without their links, steps would all start at once
                            .filter(task -> task.state().ended() && task.durationMicros() != null)
                            .mapToLong(task -> Math.round(requireNonNull(task.durationMicros())
                                    / 1000.0
                                    * speeds.getOrDefault(task.agent(), usualSpeed)))
                            .toArray();
            skipped += Math.max(0, job.counts().total() - runMillis.length);
            if (runMillis.length > 0) {
                submissions.add(
                        new Submission(job.submittedAtMillis(), JobTerms.of(api.definition(job.id())), runMillis));
            }
        }
        List<Machine> machines = agents.stream()
                .filter(agent -> agent.state() != AgentState.LOST && agent.state() != AgentState.STOPPED)
                .map(Machine::like)
                .toList();
        return new PoolHistory(
                new Workload(submissions, skipped), machines, api.scheduling().settings());
    }

    private static List<JobStatus> jobs(Api api) {
        List<JobStatus> jobs = new ArrayList<>();
        for (List<JobStatus> page = api.jobs(Long.MAX_VALUE, PAGE);
                !page.isEmpty();
                page = api.jobs(page.getLast().id(), PAGE)) {
            jobs.addAll(page);
        }
        jobs.sort(Comparator.comparingLong(JobStatus::submittedAtMillis).thenComparingLong(JobStatus::id));
        return jobs;
    }
}
