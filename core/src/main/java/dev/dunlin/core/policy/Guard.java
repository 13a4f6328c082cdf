package dev.dunlin.core.policy;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.policy.Foresight;
import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Timing;
import dev.dunlin.api.policy.Waiting;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Keeps a plugin's exception out of the round. If rounds failed, not even another policy could be chosen. */
record Guard(Consumer<Throwable> onFault) {
    private <T> T call(Supplier<T> plugin, T otherwise) {
        try {
            return requireNonNull(plugin.get());
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            onFault.accept(e);
            return otherwise;
        }
    }

    Order around(Order order) {
        return new Order() {
            @Override
            public String name() {
                return order.name();
            }

            @Override
            public double level(Waiting job) {
                return call(() -> order.level(job), (double) job.priority());
            }

            @Override
            public double key(Waiting job) {
                return call(() -> order.key(job), 0.0);
            }

            @Override
            public boolean sharesFairly() {
                return call(order::sharesFairly, false);
            }

            @Override
            public boolean flexible() {
                return call(order::flexible, false);
            }

            @Override
            public Timing timing() {
                return call(order::timing, Timing.PREDICTIONS);
            }

            @Override
            public boolean backfillsShortestFirst() {
                return call(order::backfillsShortestFirst, false);
            }
        };
    }

    Placement around(Placement placement) {
        return new Placement() {
            @Override
            public String name() {
                return placement.name();
            }

            @Override
            public Set<String> facts() {
                return call(placement::facts, Set.of());
            }

            @Override
            public Foresight foresight() {
                return call(placement::foresight, Foresight.NONE);
            }

            @Override
            public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
                ToDoubleFunction<Offer> scorer = call(() -> placement.scorer(job, offers), _ -> 0);
                return offer -> call(() -> scorer.applyAsDouble(offer), 0.0);
            }
        };
    }
}
