package dev.dunlin.core.federation;

import java.util.List;

/**
 * All that one pool tells a neighbour. It replaces the one before.
 *
 * @param version tells the newer of two that took different ways
 * @param entries with their hops as the neighbour counts them
 * @param partial whether there are pools behind the sender of which it knows nothing
 */
public record Advert(long version, List<Capability> entries, boolean partial) {
    static final int MOST_ENTRIES = Summary.KEPT + Summary.MERGED;

    static final Advert EMPTY = new Advert(0, List.of(), false);

    /** As another pool sent it, within the bounds. */
    public Advert received() {
        return new Advert(
                version,
                entries.stream().limit(MOST_ENTRIES).map(Capability::received).toList(),
                partial || entries.size() > MOST_ENTRIES);
    }

    boolean saysAs(Advert other) {
        return partial == other.partial && entries.equals(other.entries);
    }

    /** Whether the other would draw no request that this one does not. */
    boolean covers(Advert other) {
        return (partial || !other.partial)
                && other.entries.stream().allMatch(entry -> entries.stream().anyMatch(old -> old.covers(entry)));
    }
}
