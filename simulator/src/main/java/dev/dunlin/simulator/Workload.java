package dev.dunlin.simulator;

import java.util.List;

/**
 * @param jobs in order of arrival
 * @param skipped how many tasks of the source cannot be replayed
 */
public record Workload(List<Submission> jobs, long skipped) {}
