package dev.dunlin.core;

import dev.dunlin.api.Attempt;
import dev.dunlin.core.job.Job;
import java.util.List;
import java.util.Objects;

/** Reads the reports of the ranks of a task on several nodes. */
final class Gangs {
    private Gangs() {}

    static boolean failed(Job job, int task) {
        return job.tasks().reports(task).stream().anyMatch(report -> report.cause() != null);
    }

    /** One record for all ranks: the output of rank 0, the first failure, and what they used together. */
    static Attempt outcome(Job job, int task) {
        List<String> agents = job.tasks().gang(task);
        List<Attempt> reports = job.tasks().reports(task);
        Attempt lead = reports.stream()
                .filter(report -> report.agent().equals(agents.getFirst()))
                .findFirst()
                .orElseThrow();
        Attempt decisive = reports.stream()
                .filter(report -> report.cause() != null)
                .findFirst()
                .orElse(lead);
        return new Attempt(
                task,
                lead.attempt(),
                lead.agent(),
                decisive.taskState(),
                decisive.cause(),
                decisive.exitCode(),
                decisive.cause() == null
                        ? null
                        : "Rank " + agents.indexOf(decisive.agent()) + " on agent " + decisive.agent() + ": "
                                + decisive.message(),
                lead.startedAtMillis(),
                reports.stream().mapToLong(Attempt::durationMicros).max().orElseThrow(),
                reports.stream().mapToLong(Attempt::cpuMicros).sum(),
                reports.stream()
                        .map(Attempt::peakMemoryBytes)
                        .filter(Objects::nonNull)
                        .max(Long::compare)
                        .orElse(null),
                lead.stdout(),
                lead.stderr(),
                lead.result());
    }
}
