package dev.dunlin.cli;

import dev.dunlin.protocol.wire.Home;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "uninstall",
        sortOptions = false,
        header = "Stop the agent's service and remove it.",
        description = "Its home and its credential stay.")
final class UninstallCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--name", paramLabel = "NAME", description = "The agent's name (default: as for install).")
    @Nullable
    String name;

    @Mixin
    ServiceOptions service;

    @Override
    public Integer call() throws InterruptedException {
        AgentCommand agent = new AgentCommand();
        InstallCommand.parse(agent, spec, name == null ? List.of() : List.of("--name=" + name));
        Home home = Home.fromEnvironment();
        service.installer(home).uninstall(agent.lastingName(home));
        return Main.SUCCESS;
    }
}
