package dev.dunlin.core.federation;

import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Keeps a table short, however many pools it stands for. */
final class Summary {
    /** Entries that are kept as they are, and entries into which the rest are merged. */
    static final int KEPT = 16;

    static final int MERGED = 16;
    static final int OWN = 8;

    /** The routing index tells so many distances apart. */
    private static final int HORIZON = 4;

    private static final Comparator<Capability> LARGEST_FIRST = Comparator.comparingLong(
                    (Capability entry) -> -counted(entry.kind().size()))
            .thenComparingLong(entry -> -entry.kind().size().memoryBytes())
            .thenComparingLong(entry -> -entry.kind().size().milliCpus())
            .thenComparingInt(Capability::hops);

    /** From the finest to one that always gives few enough groups. */
    private static final List<Function<Capability, Object>> GROUPINGS = List.of(
            entry -> List.of(distance(entry), entry.kind()),
            entry -> List.of(distance(entry), entry.kind().sort()),
            entry -> List.of(Math.min(entry.hops(), 2), entry.kind().sort()),
            entry -> List.of(
                    Math.min(entry.hops(), 2), entry.kind().size().named().keySet()),
            Summary::distance);

    private Summary() {}

    private static int distance(Capability entry) {
        return Math.min(entry.hops(), HORIZON);
    }

    private static long counted(Resources size) {
        long sum = 0;
        for (long amount : size.named().values()) {
            sum += amount;
        }
        return sum;
    }

    /** Whatever one of the entries could run, one of the result could. */
    static List<Capability> of(List<Capability> entries) {
        if (entries.size() <= KEPT) {
            return entries;
        }
        List<Capability> rest = new ArrayList<>();
        List<Capability> summary = choose(entries, rest);
        summary.addAll(merge(rest, MERGED));
        return summary;
    }

    /** The entries most worth knowing by name. */
    static List<Capability> best(List<Capability> entries) {
        return choose(entries, new ArrayList<>());
    }

    /** Takes the largest of each sort in turn, so that a rare sort is not crowded out by a common one. */
    private static List<Capability> choose(List<Capability> entries, List<Capability> rest) {
        List<List<Capability>> sorts =
                new ArrayList<>(group(entries, entry -> entry.kind().sort()));
        sorts.forEach(sort -> sort.sort(LARGEST_FIRST));
        List<Capability> chosen = new ArrayList<>();
        for (int rank = 0; !sorts.isEmpty(); rank++) {
            for (List<Capability> sort : sorts) {
                Capability entry = sort.get(rank);
                (entry.pool() != null && chosen.size() < KEPT ? chosen : rest).add(entry);
            }
            int taken = rank + 1;
            sorts.removeIf(sort -> sort.size() == taken);
        }
        return chosen;
    }

    static List<Capability> merge(List<Capability> entries, int most) {
        Collection<List<Capability>> groups = List.of();
        for (Function<Capability, Object> grouping : GROUPINGS) {
            groups = group(entries, grouping, most);
            if (groups.size() <= most) {
                break;
            }
        }
        return groups.stream()
                .map(group -> group.stream().reduce(Capability::merge).orElseThrow())
                .toList();
    }

    private static Collection<List<Capability>> group(List<Capability> entries, Function<Capability, Object> key) {
        return group(entries, key, Integer.MAX_VALUE);
    }

    /** Gives up as soon as there are more groups than the most. */
    private static Collection<List<Capability>> group(
            List<Capability> entries, Function<Capability, Object> key, int most) {
        Map<Object, List<Capability>> groups = new LinkedHashMap<>();
        for (int i = 0; i < entries.size() && groups.size() <= most; i++) {
            groups.computeIfAbsent(key.apply(entries.get(i)), _ -> new ArrayList<>())
                    .add(entries.get(i));
        }
        return groups.values();
    }
}
