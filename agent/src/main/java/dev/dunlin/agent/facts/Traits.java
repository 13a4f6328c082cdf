package dev.dunlin.agent.facts;

import dev.dunlin.expression.Expression;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent's owner says about it and about the tasks that it should run.
 *
 * @param accept the condition on which it takes a task; null if it takes any
 * @param prefer how much it likes a task; null if all are the same to it
 */
public record Traits(
        Map<String, Object> attributes,
        List<SensorSettings> sensors,
        @Nullable String accept,
        @Nullable String prefer) {
    public static final Traits NONE = new Traits(Map.of(), List.of(), null, null);

    public Traits {
        Observer.checkRoom(attributes);
        Expression.checkAgent(accept, prefer);
    }
}
