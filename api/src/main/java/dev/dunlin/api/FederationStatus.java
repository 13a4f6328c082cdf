package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A pool's place among others.
 *
 * @param name null until it is given one
 * @param links those that are set up, whether they are up or not
 * @param pools all that it can reach and itself, each after its parent and before its next sibling
 */
public record FederationStatus(@Nullable String name, List<Neighbour> links, List<Member> pools, Lending lending) {
    /** @param parent null for the root */
    public record Member(String name, @Nullable String parent, int depth) {}

    /**
     * @param addresses of a parent's servers, with commas between them
     * @param upSinceMillis null while the link is down
     * @param trouble why a link to a parent is down, if it has been tried
     * @param streams calls and streams that are open on it
     */
    public record Neighbour(
            String pool,
            Relation relation,
            @Nullable String addresses,
            @Nullable Long upSinceMillis,
            @Nullable String trouble,
            long sentBytes,
            long receivedBytes,
            int streams) {
        public boolean up() {
            return upSinceMillis != null;
        }

        /** A fallback that is not needed is spare. */
        public String state() {
            return up() ? "up" : relation == Relation.FALLBACK && trouble == null ? "spare" : "down";
        }
    }

    public enum Relation {
        PARENT,
        FALLBACK,
        CHILD;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
