package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Within a priority, the earliest deadline, and then the jobs that have none. */
public final class EarliestDeadline implements Order {
    @Override
    public String name() {
        return "earliest-deadline";
    }

    @Override
    public double key(Waiting job) {
        return job.deadlineMillis() == 0 ? Double.MAX_VALUE : (double) job.deadlineMillis();
    }
}
