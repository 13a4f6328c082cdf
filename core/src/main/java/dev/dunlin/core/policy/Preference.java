package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Waiting;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Where preferences tie, puts tasks close to their files, spreads them over the least loaded agents, and keeps them off resources that they do not need. */
public final class Preference implements Placement {
    /** A hundredth of a second outweighs any difference in load. */
    private static final double WEIGHT_OF_SECOND = 100;

    @Override
    public String name() {
        return "preference";
    }

    @Override
    public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
        return offer -> offer.freeCpus() / offer.cpus()
                - (job.resources().keySet().containsAll(offer.freeResources().keySet()) ? 0 : 1)
                - offer.transferSeconds() * WEIGHT_OF_SECOND;
    }
}
