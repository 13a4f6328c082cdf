package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentChange;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.cli.show.Table;
import dev.dunlin.client.http.AgentsApi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that tell agents what to do. They are for administrators, and for an agent's owner. */
abstract class AgentOrders implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(250);

    private final AgentAction action;

    @Parameters(paramLabel = "NAME", description = "The agents' names.")
    List<String> names = new ArrayList<>();

    @Option(
            names = "--where",
            paramLabel = "EXPR",
            description = "Those of yours for which this holds, as in \"agent.site == 'lab'\".")
    @Nullable
    String where;

    @Option(names = "--all", description = "All of yours; for an administrator, everyone's.")
    boolean all;

    @Option(names = "--wait", description = "Return only when none of them has tasks left to finish or hand back.")
    boolean await;

    @Mixin
    JsonOption json;

    AgentOrders(AgentAction action) {
        this.action = action;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (Stream.of(!names.isEmpty(), where != null, all)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw badInput("Choose agents in one way: by NAME, with --where, or with --all.");
        }
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            AgentsApi api = pool.api().agentControl();
            List<AgentChange> changes = api.act(action, all ? AgentSelection.ALL : new AgentSelection(names, where));
            json.list(
                    await ? awaitDone(api, changes) : changes,
                    "No agent that you may control was chosen.",
                    new Table<AgentChange>().text("NAME", AgentChange::name).text("STATE", AgentChange::state));
        }
        return Main.SUCCESS;
    }

    /** An agent that is no longer listed was removed. */
    private List<AgentChange> awaitDone(AgentsApi api, List<AgentChange> changes) throws InterruptedException {
        while (true) {
            Map<String, AgentStatus> listed =
                    api.list(null).stream().collect(Collectors.toMap(AgentStatus::name, agent -> agent));
            if (changes.stream()
                    .map(change -> listed.get(change.name()))
                    .noneMatch(agent -> agent != null && underWay(agent))) {
                return changes.stream()
                        .map(change -> new AgentChange(
                                change.name(),
                                listed.containsKey(change.name())
                                        ? listed.get(change.name()).state()
                                        : AgentState.STOPPED))
                        .toList();
            }
            Thread.sleep(POLL);
        }
    }

    private boolean underWay(AgentStatus agent) {
        return agent.order() == action
                && switch (action) {
                    case PAUSE, RESUME -> false;
                    case DRAIN, STOP -> agent.running() > 0;
                    case SHUTDOWN, REMOVE -> true;
                };
    }

    @Command(
            name = "pause",
            sortOptions = false,
            header = "Have agents take no more tasks, and suspend those that run.")
    static final class Pause extends AgentOrders {
        Pause() {
            super(AgentAction.PAUSE);
        }
    }

    @Command(
            name = "drain",
            sortOptions = false,
            header = "Have agents take no more tasks, and let those that run finish.")
    static final class Drain extends AgentOrders {
        Drain() {
            super(AgentAction.DRAIN);
        }
    }

    @Command(
            name = "stop",
            sortOptions = false,
            header = "Have agents take no more tasks, and reschedule those that run.")
    static final class Stop extends AgentOrders {
        Stop() {
            super(AgentAction.STOP);
        }
    }

    @Command(name = "resume", sortOptions = false, header = "Let agents work again after pause, drain or stop.")
    static final class Resume extends AgentOrders {
        Resume() {
            super(AgentAction.RESUME);
        }
    }

    @Command(name = "shutdown", sortOptions = false, header = "Have agents hand their tasks back, and end.")
    static final class Shutdown extends AgentOrders {
        Shutdown() {
            super(AgentAction.SHUTDOWN);
        }
    }

    @Command(
            name = "remove",
            sortOptions = false,
            header = "Shut agents down, revoke their credentials, and forget them.")
    static final class Remove extends AgentOrders {
        Remove() {
            super(AgentAction.REMOVE);
        }
    }
}
