package dev.dunlin.api;

import static java.util.Objects.requireNonNullElse;

import java.math.RoundingMode;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a pool charges other pools for what their tasks set aside. Its own users pay nothing.
 *
 * @param memoryHour for each GiB
 * @param resourceHour for each unit of a counted resource, by name
 * @param attempt for each attempt, however short
 */
public record Prices(Credits cpuHour, Credits memoryHour, Map<String, Credits> resourceHour, Credits attempt) {
    public static final Prices FREE = new Prices(Credits.ZERO, Credits.ZERO, Map.of(), Credits.ZERO);

    /** What JSON leaves out is free. */
    public Prices {
        cpuHour = requireNonNullElse(cpuHour, Credits.ZERO).checked();
        memoryHour = requireNonNullElse(memoryHour, Credits.ZERO).checked();
        attempt = requireNonNullElse(attempt, Credits.ZERO).checked();
        Map<String, Credits> priced = new TreeMap<>(requireNonNullElse(resourceHour, Map.of()));
        priced.values().removeIf(price -> price == null || price.checked().equals(Credits.ZERO));
        priced.keySet().forEach(name -> Options.checkResources(1, 0, Map.of(name, 1L)));
        resourceHour = Collections.unmodifiableMap(priced);
    }

    /** For tasks with these options. With a range of CPUs, the most count. */
    public Tariff of(Options task) {
        CpuRange range = task.cpuRange();
        long milliCpus = range == null ? Math.round(task.cpus() * 1000) : range.max() * 1000L;
        Credits hour = cpuHour.times(milliCpus, 1000, RoundingMode.CEILING)
                .plus(memoryHour.times(task.memoryBytes(), 1L << 30, RoundingMode.CEILING));
        for (Map.Entry<String, Long> need : task.resources().entrySet()) {
            hour = hour.plus(
                    resourceHour.getOrDefault(need.getKey(), Credits.ZERO).times(need.getValue()));
        }
        return new Tariff(hour.times(task.nodes()), attempt);
    }
}
