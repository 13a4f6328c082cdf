package dev.dunlin.cli;

import dev.dunlin.api.Rule;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.SchedulingApi;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.Spelling;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rules",
        header = "List, add or remove the rules that every match of a task and an agent must meet.",
        footerHeading = "%nExample:%n",
        footer = "  dunlin rules add big --when 'task.memory >= 32G' --then 'agent.memory >= 128G'")
final class RulesCommand implements Callable<Integer> {
    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        json.list(
                PoolAccess.askScheduling(SchedulingApi::settings).rules(),
                "There are no rules. Add one with 'dunlin rules add'.",
                new Table<Rule>()
                        .text("NAME", Rule::name)
                        .text("WHEN", Rule::when)
                        .text("THEN", Rule::then));
        return Main.SUCCESS;
    }

    @Command(name = "add", sortOptions = false, header = "Add a rule, or replace the one of that name.")
    void add(
            @Parameters(paramLabel = "NAME", description = "What lists and explanations call it.") String name,
            @Option(
                            names = "--when",
                            paramLabel = "EXPR",
                            defaultValue = "true",
                            description = "Where it applies (default: everywhere).")
                    String when,
            @Option(names = "--then", paramLabel = "EXPR", required = true, description = "What must hold there.")
                    String then) {
        PoolAccess.changeScheduling(api -> api.setRule(new Rule(name, when, then)));
        try (PoolAccess pool = PoolAccess.open()) {
            Set<String> known = pool.api().agents().stream()
                    .flatMap(agent -> agent.facts().keySet().stream())
                    .collect(Collectors.toSet());
            Stream.of(when, then)
                    .flatMap(text -> Expression.of(text).facts().stream())
                    .distinct()
                    .filter(fact -> !known.isEmpty() && !known.contains(fact))
                    .forEach(fact -> Terminal.say(
                            "Note: no agent has the attribute '" + fact + "'." + Spelling.hint(fact, known)));
        }
    }

    @Command(name = "remove", header = "Remove a rule.")
    void remove(@Parameters(paramLabel = "NAME", description = "The rule's name.") String name) {
        PoolAccess.changeScheduling(api -> api.removeRule(name));
    }
}
