package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Priority, with fair share among equals, and ageing for work that gets nothing. */
public final class Priority implements Order {
    private static final long MILLIS_PER_LEVEL = 3_600_000;
    private static final long FIRST_TURN_MILLIS = 5000;

    @Override
    public String name() {
        return "priority";
    }

    /** Half a level gives a new job one turn ahead of its user's earlier jobs, which may never end, but of nothing higher. */
    @Override
    public double level(Waiting job) {
        long starved = job.starvedMillis();
        long aged = job.priority() + starved / MILLIS_PER_LEVEL;
        return starved >= FIRST_TURN_MILLIS && !job.begun() ? aged + 0.5 : aged;
    }

    @Override
    public boolean sharesFairly() {
        return true;
    }
}
