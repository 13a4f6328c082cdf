package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One machine that a provider was asked for and has not given back.
 *
 * @param name also that of its agent, and of its job or machine at the provider
 * @param sinceMillis when it came into its state
 * @param host null unless the provider has a list of hosts
 * @param used whether its agent was ever given a task
 * @param note the latest that is known of it, such as why Slurm has it wait
 */
public record Allocation(
        String name,
        State state,
        long sinceMillis,
        @Nullable String host,
        boolean used,
        @Nullable String note) {

    /**
     * <pre>
     * (new)     to starting    it is stored, and only then asked for
     * starting  to queued      and back, as the provider reports
     * either    to running     its agent has joined
     * any       to releasing   its start failed, it is not needed, or its agent has gone
     * releasing to (gone)      its agent has left, and the provider has given it back
     * </pre>
     */
    public enum State {
        QUEUED,
        STARTING,
        RUNNING,
        RELEASING;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether its agent has yet to join. */
    public boolean coming() {
        return state == State.QUEUED || state == State.STARTING;
    }

    public Allocation in(State next, long now, @Nullable String news) {
        return new Allocation(name, next, next == state ? sinceMillis : now, host, used, news);
    }

    public Allocation afterUse() {
        return new Allocation(name, state, sinceMillis, host, true, note);
    }
}
