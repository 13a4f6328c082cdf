package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Within a priority, the tasks with the most CPUs go first, and smaller ones fill the gaps that they leave. */
public final class BiggestFirst implements Order {
    @Override
    public String name() {
        return "biggest-first";
    }

    @Override
    public double key(Waiting job) {
        // Memory only settles ties: its term stays below the smallest step in CPUs.
        return -job.cpus() * job.nodes() - Math.log1p((double) job.memoryBytes()) / 100_000;
    }
}
