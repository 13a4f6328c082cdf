package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Timing;
import dev.dunlin.api.policy.Waiting;

/** EASY++ of Tsafrir, Etsion and Feitelson: the order of arrival, with backfilling by the last two runs, shortest first. */
public final class EasyPlusPlus implements Order {
    @Override
    public String name() {
        return "easy++";
    }

    @Override
    public double level(Waiting job) {
        return 0;
    }

    @Override
    public Timing timing() {
        return Timing.LAST_TWO;
    }

    @Override
    public boolean backfillsShortestFirst() {
        return true;
    }
}
