package dev.dunlin.api;

/**
 * The answer to a {@link TaskAction}.
 *
 * @param tasks how many it applied to
 * @param cursor the job's updates after this one are what came of it
 */
public record Affected(long tasks, long cursor) {}
