package dev.dunlin.simulator.federation;

import dev.dunlin.api.DiscoveryCounters;
import java.util.List;

/**
 * What discovery has cost a whole federation up to a step.
 *
 * @param advertising messages that kept tables
 * @param discovery messages that passed requests on
 * @param links that those crossed: one to a pool that is no neighbour is relayed
 * @param loadSpread the standard deviation of the messages that each pool sent and received
 */
public record Outcome(
        int step,
        long requests,
        long served,
        long advertising,
        long discovery,
        long links,
        double speed,
        double efficiency,
        double loadSpread,
        double successRate) {
    static Outcome of(int step, List<DiscoveryCounters> pools, long links) {
        DiscoveryCounters all = pools.stream().reduce(DiscoveryCounters.NONE, DiscoveryCounters::plus);
        double mean = all.load() / (double) pools.size();
        double squares = 0;
        for (DiscoveryCounters pool : pools) {
            squares += (pool.load() - mean) * (pool.load() - mean);
        }
        return new Outcome(
                step,
                all.requests(),
                all.served(),
                all.advertising(),
                all.discovery(),
                links,
                all.speed(),
                all.efficiency(),
                Math.sqrt(squares / pools.size()),
                all.successRate());
    }

    /** What the advisor makes as large as it can. */
    public double merit() {
        return speed * efficiency;
    }
}
