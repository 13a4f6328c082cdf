package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some agents: by name, or by a condition. A condition chooses only among those that the caller may control.
 *
 * @param where CEL over an agent's facts, {@code agent.state} and {@code agent.owner}
 */
public record AgentSelection(List<String> names, @Nullable String where) {
    public static final AgentSelection ALL = matching("true");

    public AgentSelection {
        names = List.copyOf(requireNonNullElse(names, List.of()));
        if (names.isEmpty() == (where == null)) {
            throw badInput("Choose agents either by 'names' or by 'where'.");
        }
        if (names.size() > Limits.NODES) {
            throw badInput("A request may name at most " + Limits.NODES + " agents.");
        }
    }

    public static AgentSelection named(String... names) {
        return new AgentSelection(List.of(names), null);
    }

    public static AgentSelection matching(String where) {
        return new AgentSelection(List.of(), where);
    }
}
