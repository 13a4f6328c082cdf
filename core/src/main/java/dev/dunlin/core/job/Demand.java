package dev.dunlin.core.job;

import dev.dunlin.protocol.TaskFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that decides which agents may run a job's tasks, and which of them it likes. */
public record Demand(
        TaskFacts task, List<String> require, @Nullable String prefer, List<String> on) {}
