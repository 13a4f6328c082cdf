package dev.dunlin.core.job;

/**
 * A deadline that was accepted, and is neither met nor missed yet. A workflow's is stored with its first step.
 *
 * @param warned whether listeners were told that it is at risk
 */
public record Promise(long deadlineMillis, boolean warned) {}
