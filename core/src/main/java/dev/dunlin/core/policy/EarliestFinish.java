package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Foresight;
import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Waiting;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The agent that would finish the task first, counting the transfer of its inputs and any wait for room. */
public final class EarliestFinish implements Placement {
    /** To weigh speed against transfers, for a task of which nothing is known. */
    private static final double ASSUMED_SECONDS = 60;

    /** Of two agents that are otherwise equal, the emptier wins. */
    private static final double WEIGHT_OF_LOAD = 0.02;

    @Override
    public String name() {
        return "earliest-finish";
    }

    @Override
    public Foresight foresight() {
        return Foresight.WAITING;
    }

    @Override
    public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
        return offer -> {
            double seconds = offer.runSeconds() > 0 ? offer.runSeconds() : ASSUMED_SECONDS * offer.slowness();
            return -offer.transferSeconds()
                    - seconds * offer.hope() * (1 - WEIGHT_OF_LOAD * offer.freeCpus() / offer.cpus());
        };
    }
}
