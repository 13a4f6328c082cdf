package dev.dunlin.agent.process;

/**
 * What a task's processes are held to.
 *
 * @param memoryBytes the most that they may use together; 0 for no limit
 */
public record Confinement(long memoryBytes) {}
