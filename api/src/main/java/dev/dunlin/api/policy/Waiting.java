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

    /** How long a task is expected to run; 0 if that is unknown. */
    long expectedMillis();

    /** How many connected agents could run its tasks, once they have room. */
    int agents();

    /** For how long it has waited while nothing of the same user, program, priority and needs has run. */
    long starvedMillis();

    /** Whether any of its tasks has been given to an agent. */
    boolean begun();
}
