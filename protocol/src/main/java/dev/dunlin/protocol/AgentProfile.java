package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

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
 */
public record AgentProfile(
        String name,
        String instance,
        Resources resources,
        long embeddedJob,
        long pid,
        @Nullable String accept,
        @Nullable String prefer,
        @Nullable List<String> users) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");

    public AgentProfile {
        checkName(name);
    }

    public AgentProfile withUsers(List<String> only) {
        return new AgentProfile(name, instance, resources, embeddedJob, pid, accept, prefer, only);
    }

    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw badInput("'" + name + "' is not an agent's name. Use up to 100 letters, digits and _.-");
        }
    }
}
