package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/**
 * Why a job's tasks wait.
 *
 * @param agents how many are connected
 * @param obstacles each clause, rule and resource that rules some of them out; one agent may count in several
 * @param eligible how many could run a task once they have room
 * @param ahead the first few of the jobs that come earlier and compete for those agents
 * @param advice what to change
 */
public record Explanation(
        long job,
        Verdict verdict,
        String summary,
        int agents,
        List<Obstacle> obstacles,
        int eligible,
        long jobsAhead,
        long tasksAhead,
        List<Ahead> ahead,
        List<String> advice) {

    public enum Verdict {
        /** No task waits for an agent. */
        NONE,
        /** Agents could run it, and have no room for it now. */
        BUSY,
        /** A limit of the job, of its user or of the pool holds it back. */
        LIMITED,
        /** No connected agent can run it now, and a provider is to bring some. */
        STARTING,
        /** It waits for other jobs or steps. */
        BLOCKED,
        /** The connected agents could never run it. */
        IMPOSSIBLE;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param kind one of require, on, rule, rights, accept, resource, and for agents that are eligible: busy, reserved, aside, resting, closing
     * @param agents how many it rules out
     */
    public record Obstacle(String kind, String subject, int agents) {}

    public record Ahead(long job, String user, int priority, long tasks) {}

    public Explanation concluding(Verdict other, String because) {
        return new Explanation(job, other, because, agents, obstacles, eligible, jobsAhead, tasksAhead, ahead, advice);
    }
}
