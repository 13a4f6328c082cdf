package dev.dunlin.protocol;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.task.TaskType;

/**
 * What expressions see of a task. It is the same for all tasks of a job.
 *
 * @param program the last part of the command's first word; {@code java} for Java code; an uploaded type's name
 * @param needs on each of its nodes
 */
public record TaskFacts(
        String user,
        String program,
        int priority,
        Resources needs,
        int nodes,
        long timeLimitMillis,
        boolean preemptible) {
    /** For a job that the server has accepted, and so has a user. */
    public static TaskFacts of(JobSpec spec) {
        Options options = spec.options();
        return new TaskFacts(
                requireNonNull(options.user()),
                program(spec),
                options.priority(),
                Resources.neededBy(options),
                options.nodes(),
                options.timeLimitMillis(),
                options.preemptible());
    }

    private static String program(JobSpec spec) {
        if (spec.java() != null) {
            return "java";
        }
        TaskType uploaded = spec.uploadedType();
        if (uploaded != null) {
            return uploaded.name();
        }
        String first = spec.command().get(0);
        String path = spec.shell() ? first.strip().split("\\s", 2)[0] : first;
        return path.substring(Math.max(path.lastIndexOf('/') + 1, path.length() - Limits.NAME_CHARS));
    }
}
