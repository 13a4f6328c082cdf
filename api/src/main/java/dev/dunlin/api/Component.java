package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What bears on the pool in which a job or a step runs.
 *
 * @param pool the only one in which it may run
 * @param together the steps with the same name here start all their tasks at once, or none
 * @param data the bytes that it takes from each of these steps, or exchanges with it while both run
 * @param assigned the server fills it in
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Component(
        @Nullable String pool,
        @Nullable String together,
        Map<String, Long> data,
        @Nullable Assigned assigned) {
    private static final Pattern GROUP = Pattern.compile("[\\w-]{1,100}");

    public static final Component NONE = new Component(null, null, Map.of(), null);

    /**
     * @param pool where a step runs; null for a workflow as a whole, and in a pool that has no name
     * @param key by which a pool knows the tasks that it has reserved room for
     * @param plan of a workflow as a whole
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Assigned(
            @Nullable String pool,
            @Nullable String key,
            @Nullable ComponentPlan plan) {}

    /** What JSON leaves out arrives as null. */
    public Component {
        if (pool != null) {
            Lending.checkPool(pool);
        }
        if (together != null && !GROUP.matcher(together).matches()) {
            throw badInput("'" + together
                    + "' is not a name for steps that run together. Use up to 100 letters, digits, _ and -.");
        }
        data = Collections.unmodifiableMap(new TreeMap<>(requireNonNullElse(data, Map.of())));
        data.forEach((step, bytes) -> {
            if (bytes == null || bytes < 0) {
                throw badInput("The data from '" + step + "' must be a size, as in 2G.");
            }
        });
    }

    /** {@link #NONE} if the options say nothing of it. */
    public static Component of(JobSpec work) {
        return requireNonNullElse(work.options().component(), NONE);
    }

    /** The pool that it is fixed to or was placed in; null if it may run in any. */
    public @Nullable String boundTo() {
        return assigned != null && assigned.pool() != null ? assigned.pool() : pool;
    }

    /** Null unless its tasks wait for reserved room. */
    public @Nullable String key() {
        return assigned == null ? null : assigned.key();
    }

    /** Whether it has the job's steps placed as a whole, at submission. */
    public boolean callsForPlan() {
        return together != null || !data.isEmpty();
    }

    public Component assign(@Nullable Assigned where) {
        return new Component(pool, together, data, where);
    }
}
