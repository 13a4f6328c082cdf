package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Within a priority, the shortest predicted task. What is unknown goes first, so that it becomes known. */
public final class ShortestFirst implements Order {
    @Override
    public String name() {
        return "shortest-first";
    }

    /** It is the level, and not the key, because predictions change while a job waits. */
    @Override
    public double level(Waiting job) {
        return job.priority() + 1 / (2 + Math.log1p((double) job.predictedMillis()));
    }
}
