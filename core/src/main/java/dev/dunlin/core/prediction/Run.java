package dev.dunlin.core.prediction;

/**
 * A task that ran to its end undisturbed.
 *
 * @param peakMemoryBytes 0 if it was not measured
 */
public record Run(Work work, Host host, double millis, long peakMemoryBytes) {}
