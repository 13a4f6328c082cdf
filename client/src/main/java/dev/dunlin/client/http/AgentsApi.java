package dev.dunlin.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentChange;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.AgentTask;
import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import dev.dunlin.protocol.AgentProfile;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes for agents. */
public final class AgentsApi {
    private final Calls calls;

    AgentsApi(Calls calls) {
        this.calls = calls;
    }

    /** @param where null for all */
    public List<AgentStatus> list(@Nullable String where) {
        return List.of(calls.get(
                "/api/agents" + (where == null ? "" : "?where=" + URLEncoder.encode(where, UTF_8)),
                AgentStatus[].class));
    }

    public AgentStatus status(String name) {
        return calls.get(path(name), AgentStatus.class);
    }

    public List<LogLine> log(String name, long afterMillis) {
        return List.of(calls.get(path(name) + "/log?after=" + afterMillis, LogLine[].class));
    }

    public List<LoadSample> load(String name, long afterMillis) {
        return List.of(calls.get(path(name) + "/load?after=" + afterMillis, LoadSample[].class));
    }

    public List<AgentTask> tasks(String name) {
        return List.of(calls.get(path(name) + "/tasks", AgentTask[].class));
    }

    public List<AgentChange> act(AgentAction action, AgentSelection selection) {
        return List.of(calls.send("POST", "/api/agents/" + action, selection, AgentChange[].class));
    }

    private static String path(String name) {
        AgentProfile.checkName(name);
        return "/api/agents/" + name;
    }
}
