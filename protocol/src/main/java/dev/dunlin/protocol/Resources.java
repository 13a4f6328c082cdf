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

    public boolean fits(Resources needs) {
        return milliCpus >= needs.milliCpus
                && memoryBytes >= needs.memoryBytes
                && (needs.named.isEmpty() || missing(needs) == 0);
    }

    /** The largest part of any one need that is not here: 0 if they fit, 1 if one is wholly lacking. */
    public double missing(Resources needs) {
        double missing = Math.max(lacking(milliCpus, needs.milliCpus), lacking(memoryBytes, needs.memoryBytes));
        for (Map.Entry<String, Long> need : needs.named.entrySet()) {
            missing = Math.max(missing, lacking(amount(need.getKey()), need.getValue()));
        }
        return missing;
    }

    private static double lacking(long have, long need) {
        return need == 0 || have >= need ? 0 : (need - have) / (double) need;
    }

    /** Whether {@code more} has any of what is lacking here for the needs. */
    public boolean helpedBy(Resources more, Resources needs) {
        return (milliCpus < needs.milliCpus && more.milliCpus > 0)
                || (memoryBytes < needs.memoryBytes && more.memoryBytes > 0)
                || (!needs.named.isEmpty()
                        && needs.named.entrySet().stream()
                                .anyMatch(need ->
                                        amount(need.getKey()) < need.getValue() && more.amount(need.getKey()) > 0));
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
