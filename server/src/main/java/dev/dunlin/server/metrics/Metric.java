package dev.dunlin.server.metrics;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * One reading, for Prometheus and JMX alike.
 *
 * @param name as Prometheus shows it. A counter's ends in {@code _total}.
 * @param label what tells its values apart; empty if it has just one, under an empty key
 */
public record Metric(String name, String help, String label, Map<String, Double> values) {
    static final String COUNTER = "_total";

    public static Metric of(String name, String help, Number value) {
        return new Metric(name, help, "", Map.of("", value.doubleValue()));
    }

    public static Metric of(String name, String help, boolean value) {
        return of(name, help, value ? 1 : 0);
    }

    public static <T> Metric by(
            String name, String help, String label, Stream<T> all, Function<T, Object> key, ToDoubleFunction<T> value) {
        Map<String, Double> values = new TreeMap<>();
        all.forEach(each -> values.put(key.apply(each).toString(), value.applyAsDouble(each)));
        return new Metric(name, help, label, values);
    }
}
