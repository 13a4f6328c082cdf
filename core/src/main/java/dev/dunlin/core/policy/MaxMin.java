package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/**
 * Within a priority, the task that would end last if each had the agent that suits it best. What is unknown goes
 * first, so that it becomes known.
 */
public final class MaxMin implements Order {
    @Override
    public String name() {
        return "max-min";
    }

    @Override
    public double level(Waiting job) {
        return job.priority() + (job.leastMillis() == 0 ? 0.9 : 0.5 - 1 / (2 + Math.log1p(job.leastMillis())));
    }

    @Override
    public boolean flexible() {
        return true;
    }
}
