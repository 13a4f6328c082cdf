package dev.dunlin.core.prediction;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns a task and a machine into a network's inputs. Each input is a difference from the first run, and exists only
 * once some run has differed in it, so the many facts that all machines share cost nothing.
 */
final class Features {
    private static final int MOST = 48;

    /** A text that is different on each machine, such as a serial number, must leave room for the other facts. */
    private static final int VALUES_OF_FACT = 12;

    private static final double LARGEST = 6;

    /**
     * @param name of a fact, or with a space, which no fact's name has
     * @param category the value that it stands for, of a fact that is no number
     * @param reader gives NaN for what is not there
     */
    private record Input(String name, @Nullable Object category, ToDoubleBiFunction<Work, Host> reader) {}

    private static final List<Input> ALWAYS_THERE = List.of(
            new Input("machine load", null, (_, host) -> 2 * host.load()),
            new Input("machine speed", null, (_, host) -> Math.log(host.speed())),
            new Input("task cpus", null, (work, _) -> Math.log(work.cpus())),
            new Input("task nodes", null, (work, _) -> Math.log(work.nodes())),
            new Input("task input", null, (work, _) -> scale(work.inputBytes())),
            new Input(
                    "task estimate",
                    null,
                    (work, _) -> scale(work.declaredMillis() > 0 ? work.declaredMillis() : null)));

    private final Work firstWork;
    private final Host firstHost;
    private final List<Input> inputs = new ArrayList<>();
    private final double[] origins = new double[MOST];

    Features(Work work, Host host) {
        firstWork = work;
        firstHost = host;
    }

    /** Makes room for whatever is new in this run. */
    void admit(Work work, Host host) {
        ALWAYS_THERE.forEach(input -> admit(input, work, host));
        host.facts().forEach((name, value) -> {
            Object first = firstHost.facts().get(name);
            if (value.equals(first) || name.equals("speed") || !Host.describesMachine(name)) {
                return;
            }
            if (value instanceof Number) {
                admit(new Input(name, null, (_, on) -> scale(on.facts().get(name))), work, host);
            } else if (value instanceof String || value instanceof Boolean) {
                admit(category(name, value), work, host);
            }
        });
        firstHost.facts().forEach((name, first) -> {
            if (!host.facts().containsKey(name) && Host.describesMachine(name)) {
                admit(new Input(name + " missing", null, (_, on) -> on.facts().containsKey(name) ? 0 : 1), work, host);
            }
        });
        work.parameters()
                .keySet()
                .forEach(name -> admit(
                        new Input(
                                "parameter " + name,
                                null,
                                (of, _) -> scale(of.parameters().get(name))),
                        work,
                        host));
    }

    private static Input category(String name, Object value) {
        return new Input(name, value, (_, on) -> value.equals(on.facts().get(name)) ? 1 : 0);
    }

    private void admit(Input input, Work work, Host host) {
        int values = 0;
        for (Input other : inputs) {
            if (other.name().equals(input.name())) {
                if (Objects.equals(other.category(), input.category())) {
                    return;
                }
                values++;
            }
        }
        double value = input.reader().applyAsDouble(work, host);
        double first = input.reader().applyAsDouble(firstWork, firstHost);
        if (inputs.size() < MOST && values < VALUES_OF_FACT && Double.isFinite(value) && value != first) {
            origins[inputs.size()] = Double.isFinite(first) ? first : value - 1;
            inputs.add(input);
        }
    }

    /** What is not there counts as in the first run. */
    float[] of(Work work, Host host) {
        float[] values = new float[inputs.size()];
        for (int i = 0; i < values.length; i++) {
            double value = inputs.get(i).reader().applyAsDouble(work, host);
            values[i] = Double.isFinite(value) ? (float) Math.clamp(value - origins[i], -LARGEST, LARGEST) : 0;
        }
        return values;
    }

    /** A logarithm that also takes 0 and negative numbers. */
    private static double scale(@Nullable Object value) {
        return value instanceof Number number
                ? Math.copySign(Math.log1p(Math.abs(number.doubleValue())), number.doubleValue())
                : Double.NaN;
    }
}
