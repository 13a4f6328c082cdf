package dev.dunlin.core.job;

/**
 * A deadline that was accepted, and is neither met nor missed yet. A workflow's is stored with its first step.
 *
 * @param cpuMillis the work that was expected then, with all that the job waits for
 * @param warned whether listeners were told that it is at risk
 */
public record Promise(long deadlineMillis, long cpuMillis, boolean warned) {
    public Promise withWarning() {
        return new Promise(deadlineMillis, cpuMillis, true);
    }
}
