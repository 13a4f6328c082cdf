package dev.dunlin.simulator;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.TaskFacts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a kind of work responds to its machine.
 *
 * @param slowness what run times are multiplied by on a machine; null for one over its speed
 * @param contention the part by which a full machine lengthens them. Less load does so in proportion.
 */
public record Behaviour(@Nullable Expression slowness, double contention) {
    public static final Behaviour PLAIN = new Behaviour(null, 0);

    private static final double MOST_SLOWNESS = 1e6;

    /** Load aside. */
    public double slownessOn(Map<String, Object> facts, TaskFacts task) {
        if (slowness == null) {
            return facts.get("speed") instanceof Number speed ? 1 / speed.doubleValue() : 1;
        }
        double value = slowness.value(facts, task);
        if (!(value > 0 && value <= MOST_SLOWNESS)) {
            throw badInput("The slowness of '" + task.program() + "' on " + facts.get("name") + " is "
                    + (Double.isNaN(value) ? "not a number. Does the machine lack a fact that it reads?" : value + ".")
                    + " It must be above 0 and at most a million.");
        }
        return value;
    }

    /** @param load the part of the machine's CPUs that tasks have, this one included */
    public double slownessAt(double load) {
        return 1 + contention * load;
    }
}
