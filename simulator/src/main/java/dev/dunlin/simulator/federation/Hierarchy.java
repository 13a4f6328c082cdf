package dev.dunlin.simulator.federation;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Limits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The links of a model's pools, held to the limits of real ones. */
public final class Hierarchy {
    private final Map<String, String> parents = new HashMap<>();
    private final Map<String, Set<String>> children = new LinkedHashMap<>();

    public void add(String pool, @Nullable String parent) {
        if (children.putIfAbsent(pool, new LinkedHashSet<>()) != null) {
            throw badInput("There is already a pool '" + pool + "'.");
        }
        if (children.size() > Limits.FEDERATION_POOLS) {
            throw badInput("A federation may have at most " + Limits.FEDERATION_POOLS + " pools.");
        }
        move(pool, parent);
    }

    /** Returns the pools whose place has changed. */
    public List<String> move(String pool, @Nullable String parent) {
        if (pool.equals(parent) || (parent != null && ancestors(parent).contains(pool))) {
            throw badInput("'" + pool + "' cannot join '" + parent + "': that would make a cycle.");
        }
        List<String> changed = new ArrayList<>(List.of(pool));
        for (int i = 0; i < changed.size(); i++) {
            changed.addAll(children(changed.get(i)));
        }
        String deepest = changed.getLast();
        String old = parents.remove(pool);
        if (old != null) {
            children(old).remove(pool);
            changed.add(old);
        }
        if (parent != null) {
            parents.put(pool, parent);
            children(parent).add(pool);
            changed.add(parent);
            if (children(parent).size() > Limits.CHILD_POOLS) {
                throw badInput("'" + parent + "' may have at most " + Limits.CHILD_POOLS + " children.");
            }
        }
        if (ancestors(deepest).size() > Limits.FEDERATION_DEPTH) {
            throw badInput(
                    "'" + deepest + "' would be more than " + Limits.FEDERATION_DEPTH + " levels below the root.");
        }
        return changed;
    }

    Collection<String> children(String pool) {
        return requireNonNull(children.get(pool));
    }

    /** From the parent to the root. */
    List<String> ancestors(String pool) {
        List<String> ancestors = new ArrayList<>();
        for (String above = parents.get(pool); above != null; above = parents.get(above)) {
            ancestors.add(above);
        }
        return ancestors;
    }
}
