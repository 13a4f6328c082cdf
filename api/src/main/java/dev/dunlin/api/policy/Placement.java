package dev.dunlin.api.policy;

import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Which agent a task goes to, among those with room that the task prefers equally. */
public interface Placement {
    String name();

    /** The facts that it reads through {@link Offer#fact}. */
    default Set<String> facts() {
        return Set.of();
    }

    default Foresight foresight() {
        return Foresight.NONE;
    }

    /** Returns what scores these offers. The highest wins, and ties take turns. */
    ToDoubleFunction<Offer> scorer(Waiting job, List<? extends Offer> offers);
}
