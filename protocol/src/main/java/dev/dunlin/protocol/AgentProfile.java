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
 * @param lender null unless it is no agent at all, but stands for a loan from another pool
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
        Hours hours,
        @Nullable Lender lender) {
    /**
     * @param part the one job or step that it serves
     * @param needs of each task. If the job's change, it takes no more.
     * @param graceMillis how much longer than an agent's its lease is, since the lender must first stop its own agents
     */
    public record Lender(String pool, long part, Resources needs, long graceMillis) {}

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");

    public AgentProfile {
        if (lender == null) {
            checkName(name);
        }
        requireNonNull(hours);
    }

    /** A real agent's. */
    public AgentProfile(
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
        this(name, instance, resources, embeddedJob, pid, accept, prefer, users, owner, hours, null);
    }

    /** @param name one that no agent can have */
    public static AgentProfile ofLoan(String name, Lender lender, int slots) {
        Resources all = Resources.NONE.plus(lender.needs(), slots);
        return new AgentProfile(name, name, all, 0, 0, null, null, null, null, Hours.ALWAYS, lender);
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
        this(name, instance, resources, embeddedJob, pid, accept, prefer, users, null, Hours.ALWAYS, null);
    }

    public AgentProfile withUsers(List<String> only) {
        return new AgentProfile(
                name, instance, resources, embeddedJob, pid, accept, prefer, only, owner, hours, lender);
    }

    public AgentProfile withOwner(@Nullable String user) {
        return new AgentProfile(
                name, instance, resources, embeddedJob, pid, accept, prefer, users, user, hours, lender);
    }

    public AgentProfile withHours(Hours open) {
        return new AgentProfile(
                name, instance, resources, embeddedJob, pid, accept, prefer, users, owner, open, lender);
    }

    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw badInput("'" + name + "' is not an agent's name. Use up to 100 letters, digits and _.-");
        }
    }
}
