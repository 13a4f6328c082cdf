package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.api.policy.Placement;
import dev.dunlin.api.policy.Waiting;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The most capable machine first, by a weighted sum of its shares of what all the offers have. */
public final class PerformanceRank implements Placement {
    @Override
    public String name() {
        return "performance";
    }

    @Override
    public Set<String> facts() {
        return Set.of("speed", "bandwidth");
    }

    @Override
    public ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers) {
        List<ToDoubleFunction<Offer>> terms = List.of(
                share(0.4, offer -> number(offer.fact("speed")), offers),
                share(0.3, offer -> number(offer.fact("bandwidth")), offers),
                share(0.2, Offer::memoryBytes, offers),
                share(0.1, Offer::cpus, offers));
        return offer ->
                terms.stream().mapToDouble(term -> term.applyAsDouble(offer)).sum();
    }

    private static ToDoubleFunction<Offer> share(
            double weight, ToDoubleFunction<Offer> measure, List<? extends Offer> offers) {
        double total = offers.stream()
                .mapToDouble(offer -> measure.applyAsDouble(offer) * offer.agents())
                .sum();
        return offer -> total > 0 ? weight * measure.applyAsDouble(offer) / total : 0;
    }

    private static double number(@Nullable Object fact) {
        return fact instanceof Number number ? number.doubleValue() : 0;
    }
}
