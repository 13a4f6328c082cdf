package dev.dunlin.simulator;

import dev.dunlin.core.job.JobTerms;

/**
 * A job to replay.
 *
 * @param runMillis of each task, on a machine of speed 1
 */
public record Submission(long atMillis, JobTerms terms, long[] runMillis) {}
