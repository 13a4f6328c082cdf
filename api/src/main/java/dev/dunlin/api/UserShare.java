package dev.dunlin.api;

/**
 * What a user has of the pool.
 *
 * @param recentCpus the mean of the CPUs in use, in which what was used a day ago counts half
 */
public record UserShare(String user, Allowance allowance, int running, double cpus, double recentCpus) {}
