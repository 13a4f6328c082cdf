package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The latest ended attempt of each of a run of tasks, in the tasks' order.
 *
 * @param next the task to ask for next; null if none is left
 * @param blocked whether the page ends because that task has not
 */
public record Outcomes(List<Attempt> attempts, @Nullable Integer next, boolean blocked) {}
