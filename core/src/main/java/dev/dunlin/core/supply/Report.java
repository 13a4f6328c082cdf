package dev.dunlin.core.supply;

/**
 * What a provider knows of an allocation whose agent has yet to join.
 *
 * @param note a sentence that anyone may read
 */
public record Report(Phase phase, String note) {
    public enum Phase {
        /** It waits its turn, for however long. */
        QUEUED,
        /** Its agent should join soon. */
        STARTING,
        /** No agent will come. */
        ENDED,
        /** The provider cannot tell for now. */
        UNKNOWN
    }
}
