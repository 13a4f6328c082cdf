package dev.dunlin.protocol;

import dev.dunlin.api.Role;
import org.jspecify.annotations.Nullable;

/** The bodies of requests about users and credentials. The audit log holds their text, so that shows no secret. */
public final class AccountRequests {
    private AccountRequests() {}

    public record Login(@Nullable String user, @Nullable String password) {
        @Override
        public String toString() {
            return "Login";
        }
    }

    public record NewUser(
            @Nullable String name,
            @Nullable Role role,
            @Nullable String password) {
        @Override
        public String toString() {
            return "NewUser[name=" + name + ", role=" + role + "]";
        }
    }

    /** @param current needed unless an administrator asks */
    public record NewPassword(
            @Nullable String password, @Nullable String current) {
        @Override
        public String toString() {
            return "NewPassword";
        }
    }

    public record NewRole(@Nullable Role role) {}

    /** @param user null for the caller */
    public record NewToken(@Nullable String label, @Nullable String user) {}

    public record Invite(
            @Nullable String group,
            @Nullable Long expiresMillis,
            @Nullable Integer uses) {}

    /** @param secret the agent makes its own, so that it can ask again if the reply is lost */
    public record Join(@Nullable String name, @Nullable String secret) {
        @Override
        public String toString() {
            return "Join[name=" + name + "]";
        }
    }
}
