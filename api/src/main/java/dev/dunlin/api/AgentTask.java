package dev.dunlin.api;

/**
 * A task that has started on an agent.
 *
 * @param state running, or paused if it is suspended with its agent or by itself
 */
public record AgentTask(
        long job,
        int task,
        int attempt,
        TaskState state,
        String user,
        String program,
        double cpus,
        long startedAtMillis) {}
