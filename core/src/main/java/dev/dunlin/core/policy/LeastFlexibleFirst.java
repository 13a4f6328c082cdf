package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Within a priority, the tasks that fit the fewest agents go first. */
public final class LeastFlexibleFirst implements Order {
    @Override
    public String name() {
        return "least-flexible-first";
    }

    @Override
    public double level(Waiting job) {
        return job.priority() + 1.0 / (2 + job.agents()); // not a key, because agents come and go
    }
}
