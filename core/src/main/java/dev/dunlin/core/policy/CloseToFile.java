package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Waiting;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The agent that would have the job's inputs soonest: the least missing bytes over its bandwidth. */
public final class CloseToFile implements Placement {
    @Override
    public String name() {
        return "close-to-file";
    }

    @Override
    public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
        return offer -> -offer.transferSeconds();
    }
}
