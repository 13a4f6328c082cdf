package dev.dunlin.cli;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.Units;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Terminal;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "agents", header = "List the pool's agents, with what they use and offer.")
final class AgentsCommand implements Callable<Integer> {
    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            List<AgentStatus> agents = pool.api().agents();
            if (json.wanted) {
                json.printAll(agents.stream());
            } else if (agents.isEmpty()) {
                Terminal.say("No agent has joined. Start one with 'dunlin agent'.");
            } else {
                new Table<AgentStatus>()
                        .text("NAME", AgentStatus::name)
                        .text("STATE", AgentStatus::state)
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
                        .print(agents.stream());
            }
        }
        return Main.SUCCESS;
    }

    private static String resources(AgentStatus agent) {
        return agent.resources().entrySet().stream()
                .map(offer -> offer.getKey() + " " + agent.usedResources().getOrDefault(offer.getKey(), 0L) + " / "
                        + offer.getValue())
                .collect(Collectors.joining(", "));
    }
}
