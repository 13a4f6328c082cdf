package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Machines that a pool knows of, as one of its capability tables has them. The amounts are those of one machine; if
 * several kinds are merged, the most of each.
 *
 * @param via the neighbour that told of them; null in the pool's own table and its cache
 * @param pool that has them; null if the entry merges several
 * @param hops links to them
 * @param idle those of the machines that have room
 * @param facts on which all of them agree
 */
public record TableEntry(
        Table table,
        @Nullable String via,
        @Nullable String pool,
        int hops,
        int machines,
        int idle,
        double cpus,
        long memoryBytes,
        Map<String, Long> resources,
        Map<String, Object> facts,
        long ageMillis) {
    /** In the order of a look-up. */
    public enum Table {
        OWN,
        CACHE,
        CHILDREN,
        PARENT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
