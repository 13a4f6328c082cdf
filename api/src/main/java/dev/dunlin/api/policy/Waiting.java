package dev.dunlin.api.policy;

import java.util.Map;

/** A job with tasks that wait, as an {@link Order} sees it. It is valid only during the call. */
public interface Waiting {
    String user();

    int priority();

    /** For one task, on each of its nodes. */
    double cpus();

    long memoryBytes();

    Map<String, Long> resources();

    int nodes();

    /** The user's estimate for a task, or else its time limit; 0 if there is neither. */
    long expectedMillis();

    /** The median of how long a task will run, by the order's {@link Timing}; 0 if that is unknown. */
    long predictedMillis();

    /** The mean of the same. */
    double meanMillis();

    /** Its harmonic mean, with shorter times counted as the floor. A real chance of a quick end makes it small. */
    double harmonicMillis(double floorMillis);

    /** The median on the agent that suits it best; 0 if that is unknown. */
    double leastMillis();

    /** How many of its tasks are ready, or with agents. */
    int tasks();

    /** Whether it is a step of a workflow. */
    boolean step();

    /** Its priority, raised by one for each hour that it has starved, up to the highest in the pool. */
    int agedPriority();

    /** How many tasks of the same user, program, priority and needs have a slot now. */
    int runningAlike();

    /** Whether many alike jobs wait with it, and none has started since it came. One run would tell the time of all. */
    boolean untried();

    /** Whether shorter work has had its chance, and should go ahead of it no more. */
    boolean overdue();

    /** Whether it has gone on waiting far past that, and for more than a day. */
    boolean longOverdue();

    /** Since the epoch: its own deadline, or that of a job that waits for it; 0 if there is none. */
    long deadlineMillis();

    /** How many connected agents could run its tasks, once they have room. */
    int agents();

    /** For how long it has waited while nothing of the same user, program, priority and needs has run. */
    long starvedMillis();

    /** Whether any of its tasks has been given to an agent. */
    boolean begun();
}
