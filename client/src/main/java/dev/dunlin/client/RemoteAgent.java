package dev.dunlin.client;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.AgentTask;
import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import dev.dunlin.client.http.AgentsApi;
import java.util.List;

/** One of the pool's agents. Its log and its orders are for its owner and administrators. */
public final class RemoteAgent {
    private final AgentsApi api;
    private final String name;

    RemoteAgent(AgentsApi api, String name) {
        this.api = api;
        this.name = name;
    }

    public AgentStatus status() {
        return api.status(name);
    }

    /** Returns once the order is stored. The agent may still be carrying it out. */
    public AgentState act(AgentAction action) {
        return api.act(action, AgentSelection.named(name)).get(0).state();
    }

    /** @param afterMillis the time of the last line that the caller has; 0 for all that are kept */
    public List<LogLine> log(long afterMillis) {
        return api.log(name, afterMillis);
    }

    /** @param afterMillis as for {@link #log} */
    public List<LoadSample> load(long afterMillis) {
        return api.load(name, afterMillis);
    }

    /** Those that run on it. Other users than its owner and administrators see only their own. */
    public List<AgentTask> tasks() {
        return api.tasks(name);
    }
}
