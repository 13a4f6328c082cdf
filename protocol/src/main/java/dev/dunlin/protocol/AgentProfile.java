package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who an agent is and what it offers.
 *
 * @param instance new with each start, which tells an agent that comes back from one that has forgotten its work
 * @param embeddedJob the one job that the agent of a {@code dunlin run} serves; 0 for any other agent
 * @param accept the condition on which it takes a task; null if it takes any
 * @param prefer how much it likes a task; null if all are the same to it
 * @param users the only ones whose tasks it runs; null if it runs everyone's
 * @param owner the user who invited it, as the server says; null if it uses a server's own token
 */
public record AgentProfile(
        String name,
        String instance,
        Resources resources,
        long embeddedJob,
        long pid,
        @Nullable String accept,
        @Nullable String prefer,
        @Nullable List<String> users,
        @Nullable String owner,
        Hours hours) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");

    public AgentProfile {
        checkName(name);
        requireNonNull(hours);
    }

    /** One that has no owner, and works at all hours. */
    public AgentProfile(
            String name,
            String instance,
            Resources resources,
            long embeddedJob,
            long pid,
            @Nullable String accept,
            @Nullable String prefer,
            @Nullable List<String> users) {
        this(name, instance, resources, embeddedJob, pid, accept, prefer, users, null, Hours.ALWAYS);
    }

    public AgentProfile withUsers(List<String> only) {
        return new AgentProfile(name, instance, resources, embeddedJob, pid, accept, prefer, only, owner, hours);
    }

    public AgentProfile withOwner(@Nullable String user) {
        return new AgentProfile(name, instance, resources, embeddedJob, pid, accept, prefer, users, user, hours);
    }

    public AgentProfile withHours(Hours open) {
        return new AgentProfile(name, instance, resources, embeddedJob, pid, accept, prefer, users, owner, open);
    }

    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw badInput("'" + name + "' is not an agent's name. Use up to 100 letters, digits and _.-");
        }
    }
}
