package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param next the task to go on from; null after the last */
public record FilePage(List<TaskFiles> tasks, @Nullable Integer next) {}
