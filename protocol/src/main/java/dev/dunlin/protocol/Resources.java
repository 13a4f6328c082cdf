package dev.dunlin.protocol;

import dev.dunlin.api.Options;
import dev.dunlin.api.Units;
import java.util.Collections;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Amounts that an agent offers or a task needs. CPUs count in thousandths, so that fractions add up exactly. */
public record Resources(long milliCpus, long memoryBytes, Map<String, Long> named) {
    public static final String GPU = "gpu";
    public static final Resources NONE = new Resources(0, 0, Map.of());

    public Resources {
        named = named.isEmpty() ? Map.of() : withoutZeros(named);
    }

    private static Map<String, Long> withoutZeros(Map<String, Long> named) {
        Map<String, Long> sorted = new TreeMap<>(named);
        sorted.values().removeIf(amount -> amount == 0);
        return Collections.unmodifiableMap(sorted);
    }

    public static Resources of(double cpus, long memoryBytes, Map<String, Long> named) {
        Options.checkResources(cpus, memoryBytes, named);
        return new Resources(Math.round(cpus * 1000), memoryBytes, named);
    }

    public static Resources neededBy(Options options) {
        return of(options.cpus(), options.memoryBytes(), options.resources());
    }

    public double cpus() {
        return milliCpus / 1000.0;
    }

    public long amount(String name) {
        return named.getOrDefault(name, 0L);
    }

    /** Adds {@code other} this many times; a negative count subtracts. */
    public Resources plus(Resources other, long times) {
        Map<String, Long> sum = named;
        if (!other.named.isEmpty()) {
            sum = new TreeMap<>(named);
            for (Map.Entry<String, Long> entry : other.named.entrySet()) {
                sum.merge(entry.getKey(), entry.getValue() * times, Long::sum);
            }
        }
        return new Resources(milliCpus + other.milliCpus * times, memoryBytes + other.memoryBytes * times, sum);
    }

    /** How many tasks with these needs fit at once. */
    public int roomFor(Resources needs) {
        long room = milliCpus / needs.milliCpus;
        if (needs.memoryBytes > 0) {
            room = Math.min(room, memoryBytes / needs.memoryBytes);
        }
        for (Map.Entry<String, Long> entry : needs.named.entrySet()) {
            room = Math.min(room, amount(entry.getKey()) / entry.getValue());
        }
        return (int) Math.max(0, room);
    }

    @Override
    public String toString() {
        StringJoiner parts = new StringJoiner(", ");
        parts.add(Units.formatNumber(cpus(), 3) + (milliCpus == 1000 ? " CPU" : " CPUs"));
        if (memoryBytes != 0) {
            parts.add(Units.formatBytes(memoryBytes));
        }
        named.forEach((name, amount) -> parts.add(name + "=" + amount));
        return parts.toString();
    }
}
