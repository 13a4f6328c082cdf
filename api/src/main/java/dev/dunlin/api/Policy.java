package dev.dunlin.api;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a pool orders and places its work.
 *
 * @param backfill whether later work may start around a reservation that it cannot delay
 */
public record Policy(String order, String placement, boolean backfill) {
    public static final Policy DEFAULT = new Policy("priority", "preference", true);

    /** The policies that have a name. */
    public static final Map<String, Policy> NAMED = Collections.unmodifiableMap(new TreeMap<>(Map.of(
            "default", DEFAULT,
            "fcfs", new Policy("arrival", "preference", false),
            "easy++", new Policy("easy++", "preference", true),
            "easy", new Policy("arrival", "preference", true))));

    /** Reads a policy's name, {@code ORDER} or {@code ORDER/PLACEMENT}. The last two backfill. */
    public static Policy parse(String text) {
        String[] parts = text.strip().split("/", 2);
        Policy first =
                NAMED.getOrDefault(parts[0].toLowerCase(Locale.ROOT), new Policy(parts[0], DEFAULT.placement, true));
        return parts.length == 1 ? first : new Policy(first.order, parts[1], first.backfill);
    }
}
