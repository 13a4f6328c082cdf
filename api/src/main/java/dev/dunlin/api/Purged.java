package dev.dunlin.api;

/**
 * What a purge removed.
 *
 * @param keptBytes what is left of that which {@link Retention#maxBytes} limits
 * @param more whether it stopped before it was done
 */
public record Purged(long jobs, long files, long bytes, long keptBytes, boolean more) {
    public Purged followedBy(Purged next) {
        return new Purged(jobs + next.jobs, files + next.files, bytes + next.bytes, next.keptBytes, next.more);
    }
}
