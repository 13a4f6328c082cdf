package dev.dunlin.core.federation;

/**
 * A pool's last word on a request: how many of its tasks the pool could run at once.
 *
 * @param slots if its agents were empty
 * @param freeSlots now
 */
public record Room(long slots, long freeSlots) {
    public static final Room NONE = new Room(0, 0);
}
