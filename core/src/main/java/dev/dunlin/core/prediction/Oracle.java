package dev.dunlin.core.prediction;

import dev.dunlin.core.job.Job;

/** Knows the true run times. Only a simulation has one, to measure what learning them costs. */
public interface Oracle {
    /** The mean of the job's tasks. */
    HostTimes hostTimes(Job job);

    /** The same over all machines. */
    long usualMillis(Job job);
}
