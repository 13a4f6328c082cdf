package dev.dunlin.cli;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Units;
import dev.dunlin.cli.show.Facts;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.cli.show.Words;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.Spelling;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "agents", header = "List the pool's agents, with what they use and offer.")
final class AgentsCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "Show all that expressions see of this agent.")
    @Nullable
    String name;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            List<AgentStatus> agents = pool.api().agents();
            if (name == null) {
                list(agents);
            } else {
                show(find(agents, name));
            }
        }
        return Main.SUCCESS;
    }

    @Command(
            name = "invite",
            sortOptions = false,
            header = "Print the one line that joins a machine to the pool.",
            description =
                    "You own the agents that join with it. Unless you are an administrator, they run only your tasks.")
    void invite(
            @Option(
                            names = "--group",
                            paramLabel = "GROUP",
                            description = "The group that they are in (default: none).")
                    @Nullable
                    String group,
            @Option(
                            names = "--expires",
                            paramLabel = "TIME",
                            defaultValue = "1h",
                            description = "How long the line works (default: 1h).")
                    Duration expires,
            @Option(
                            names = "--uses",
                            paramLabel = "N",
                            defaultValue = "1",
                            description = "How many agents may join with it (default: 1).")
                    int uses) {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            Terminal.print(pool.api().accounts().invite(group, expires, uses).command());
        }
    }

    @Command(name = "revoke", header = "Revoke an agent's credential. Its tasks go to others when its lease ends.")
    void revoke(@Parameters(paramLabel = "NAME", description = "The agent's name.") String agent) {
        PoolAccess.changeAccounts(api -> api.revokeAgent(agent));
    }

    private void list(List<AgentStatus> agents) {
        json.list(
                agents,
                "No agent has joined. Start one with 'dunlin agent'.",
                new Table<AgentStatus>()
                        .text("NAME", AgentStatus::name)
                        .text("STATE", AgentStatus::state)
                        .text("GROUP", agent -> agent.facts().get(AgentFacts.GROUP))
                        .number("RUNNING", AgentStatus::running)
                        .number(
                                "CPUS",
                                agent -> Units.formatNumber(agent.usedCpus(), 3) + " / "
                                        + Units.formatNumber(agent.cpus(), 3))
                        .number(
                                "MEMORY",
                                agent -> Units.formatBytes(agent.usedMemoryBytes()) + " / "
                                        + Units.formatBytes(agent.memoryBytes()))
                        .text("RESOURCES", AgentsCommand::resources)
                        .text("ATTRIBUTES", agent -> Words.shorten(Facts.attributes(agent.facts()), 60)));
        for (AgentStatus agent : agents) {
            if (!json.wanted && agent.reason() != null) {
                Terminal.print(agent.name() + " is set aside: " + Words.plain(agent.reason()));
            }
        }
    }

    private static AgentStatus find(List<AgentStatus> agents, String name) {
        return agents.stream()
                .filter(agent -> agent.name().equals(name))
                .findFirst()
                .orElseThrow(() -> DunlinException.notFound("There is no agent '" + name + "'."
                        + Spelling.hint(
                                name, agents.stream().map(AgentStatus::name).toList())));
    }

    private void show(AgentStatus agent) {
        if (json.wanted) {
            json.print(agent);
            return;
        }
        Terminal.print(
                "State    " + agent.state() + (agent.reason() == null ? "" : ": " + Words.plain(agent.reason())));
        Terminal.print("Running  " + Words.tasks(agent.running()));
        Terminal.print("Accepts  " + Words.plain(Objects.toString(agent.accept(), "any task")));
        Terminal.print("Prefers  " + Words.plain(Objects.toString(agent.prefer(), "-")));
        Terminal.print("");
        new Table<Map.Entry<String, Object>>()
                .text("FACT", fact -> "agent." + fact.getKey())
                .text("VALUE", fact -> Facts.value(fact.getKey(), fact.getValue()))
                .print(agent.facts().entrySet().stream());
    }

    private static String resources(AgentStatus agent) {
        return agent.resources().entrySet().stream()
                .map(offer -> offer.getKey() + " " + agent.usedResources().getOrDefault(offer.getKey(), 0L) + " / "
                        + offer.getValue())
                .collect(Collectors.joining(", "));
    }
}
