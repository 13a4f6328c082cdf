package dev.dunlin.core.federation;

/**
 * A message between neighbours that keeps their tables.
 *
 * @param advert empty in a pull
 */
public record Bulletin(Cause cause, Advert advert) {
    public enum Cause {
        PUSH,
        PULL,
        ANSWER
    }

    public record Addressed(String neighbour, Bulletin bulletin) {}
}
