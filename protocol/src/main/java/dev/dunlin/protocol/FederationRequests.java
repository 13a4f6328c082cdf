package dev.dunlin.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies of requests that link pools. The audit log holds their text, so that shows no secret. */
public final class FederationRequests {
    private FederationRequests() {}

    public record Name(@Nullable String name) {}

    public record Invite(@Nullable String pool, @Nullable Long expiresMillis) {}

    /** @param token an invitation of the pool at these addresses */
    public record Parent(
            @Nullable String addresses, @Nullable String token) {
        @Override
        public String toString() {
            return "Parent[addresses=" + addresses + "]";
        }
    }

    /**
     * @param name null for a pool that takes the one in its invitation
     * @param secret the pool makes its own, so that it can ask again if the reply is lost
     * @param below its descendants, so that a plain cycle is refused before the invitation is spent
     */
    public record Join(
            @Nullable String name,
            @Nullable String secret,
            @Nullable List<String> below) {
        public static final String PATH = "/api/federation/join";

        @Override
        public String toString() {
            return "Join[name=" + name + "]";
        }
    }

    public record Joined(String name, String parent) {}
}
