package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a secret that a server accepts. The secret itself is not stored.
 *
 * @param user for whom it acts, or who owns the agent
 * @param label what a token is for, an agent's or a pool's name, or a server's address
 * @param group of the agent, or of those that the invitation brings
 * @param expiresAtMillis set for an invitation, a ticket and a browser's login
 * @param usesLeft set for an invitation
 */
public record Credential(
        String id,
        Kind kind,
        String user,
        String label,
        @Nullable String group,
        long createdAtMillis,
        @Nullable Long expiresAtMillis,
        @Nullable Integer usesLeft) {
    public boolean expired(long nowMillis) {
        return expiresAtMillis != null && expiresAtMillis <= nowMillis;
    }

    public enum Kind {
        /** The token in a server's home. */
        HOME,
        /** Given for a password. */
        LOGIN,
        /** Made for a program. */
        TOKEN,
        /** Can only be traded for an agent's credential. */
        INVITATION,
        /** Can only be traded, once, for a login in a browser. */
        TICKET,
        AGENT,
        /** Can only be traded for a pool's credential. */
        POOL_INVITATION,
        /** Of a child pool. It can only open that pool's link. */
        POOL,
        /** Of one attempt in an open job. It is never stored. */
        TASK;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
