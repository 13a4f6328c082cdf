package dev.dunlin.agent.process;

import org.jspecify.annotations.Nullable;

/**
 * What a task's processes are held to.
 *
 * @param account null to run as the agent does
 * @param memoryBytes the most that they may use together; 0 for no limit
 */
public record Confinement(@Nullable Account account, long memoryBytes) {}
