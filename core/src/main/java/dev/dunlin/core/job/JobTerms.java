package dev.dunlin.core.job;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.Resources;

/**
 * What the core needs to know of a job. It never sees commands, code or inputs.
 *
 * @param ttlMillis 0 if tasks never expire
 */
public record JobTerms(
        Resources needs, int priority, int retries, long ttlMillis, boolean embedded, boolean appendable) {

    public static JobTerms of(JobSpec spec) {
        Options options = spec.options();
        return new JobTerms(
                Resources.neededBy(options),
                options.priority(),
                options.retries(),
                options.ttlMillis(),
                spec.embedded(),
                // The time to live counts from the job's submission, which would be unfair to tasks added later.
                spec.appendable() && options.ttlMillis() == 0);
    }
}
