package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Timing;
import dev.dunlin.api.policy.Waiting;

/** First come, first served, whatever the priority. */
public final class Arrival implements Order {
    @Override
    public String name() {
        return "arrival";
    }

    @Override
    public double level(Waiting job) {
        return 0;
    }

    @Override
    public Timing timing() {
        return Timing.ESTIMATES;
    }
}
