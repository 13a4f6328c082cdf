package dev.dunlin.store;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the steps of tasks for one page of events. Neighbouring tasks cost one look-up. */
final class StepNames {
    private final Connections connections;
    private final Map<Long, Optional<StepStore.Row>> latest = new HashMap<>();

    StepNames(Connections connections) {
        this.connections = connections;
    }

    /** Null if the job is no workflow. */
    @Nullable
    String of(long job, int task) {
        Optional<StepStore.Row> step = latest.get(job);
        if (step == null
                || step.filter(row -> task < row.firstTask() || task - row.firstTask() >= row.tasks())
                        .isPresent()) {
            step = connections.use(sql -> StepStore.at(sql, job, task));
            latest.put(job, step);
        }
        return step.map(StepStore.Row::name).orElse(null);
    }
}
