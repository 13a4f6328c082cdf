package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which events a listener wants. An event must meet every part that is given; an empty list is no condition. */
public record EventFilter(
        List<EventKind> kinds,
        @Nullable Long job,
        List<TaskState> states,
        @Nullable String agent) {
    public static final EventFilter ALL = new EventFilter(List.of(), null, List.of(), null);

    public EventFilter(
            @Nullable List<EventKind> kinds,
            @Nullable Long job,
            @Nullable List<TaskState> states,
            @Nullable String agent) {
        if (job != null && job < 1) {
            throw badInput("There is no job " + job + ". Job ids start at 1.");
        }
        this.kinds = kinds == null ? List.of() : kinds.stream().distinct().toList();
        this.job = job;
        this.states = states == null ? List.of() : states.stream().distinct().toList();
        this.agent = agent;
    }

    /** From words as the command line and the HTTP API take them. */
    public static EventFilter parse(
            List<String> kinds, @Nullable Long job, List<String> states, @Nullable String agent) {
        return new EventFilter(
                kinds.stream().map(EventKind::parse).toList(),
                job,
                states.stream()
                        .map(state -> choose("state", state, TaskState.values()))
                        .toList(),
                agent);
    }

    static <T> T choose(String what, String text, T[] choices) {
        return Arrays.stream(choices)
                .filter(choice -> choice.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> badInput(
                        "An event's " + what + " is one of " + Arrays.toString(choices) + ", not '" + text + "'."));
    }

    public EventFilter withKinds(EventKind... wanted) {
        return new EventFilter(List.of(wanted), job, states, agent);
    }

    public EventFilter withJob(long id) {
        return new EventFilter(kinds, id, states, agent);
    }

    public EventFilter withStates(TaskState... wanted) {
        return new EventFilter(kinds, job, List.of(wanted), agent);
    }

    public EventFilter withAgent(String name) {
        return new EventFilter(kinds, job, states, name);
    }

    public boolean allows(EventKind kind) {
        return kinds.isEmpty() || kinds.contains(kind);
    }

    public boolean matches(PoolEvent event) {
        return allows(event.kind())
                && (job == null || job.equals(event.job()))
                && (states.isEmpty() || (event.state() != null && states.contains(event.state())))
                && (agent == null || agent.equals(event.agent()));
    }
}
