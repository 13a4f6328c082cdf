package dev.dunlin.core.job;

import dev.dunlin.protocol.TaskFacts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that decides which agents may run a job's tasks, and which of them it likes.
 *
 * @param roomKey by which its tasks claim the room that was reserved for them; null if they wait for none
 */
public record Demand(
        TaskFacts task,
        List<String> require,
        @Nullable String prefer,
        List<String> on,
        @Nullable String roomKey) {
    public Demand(TaskFacts task, List<String> require, @Nullable String prefer, List<String> on) {
        this(task, require, prefer, on, null);
    }
}
