package dev.dunlin.cli;

import dev.dunlin.api.Explanation;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.protocol.text.Outlooks;
import dev.dunlin.protocol.text.Reasons;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "explain", header = "Show why a job's tasks wait, and what to change.")
final class ExplainCommand implements Callable<Integer> {
    @Mixin
    JobArgument job;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.open()) {
            Explanation explanation = pool.api().explain(job.id);
            if (json.wanted) {
                json.print(explanation);
            } else {
                Terminal.print(Reasons.verdict(explanation));
                // Of a job that waits for nothing, "0 eligible" would only mislead.
                if (explanation.verdict() != Explanation.Verdict.NONE) {
                    Reasons.details(explanation).forEach(Terminal::print);
                    Outlooks.rows(pool.api().projection(job.id), System.currentTimeMillis())
                            .forEach((label, text) -> Terminal.print(label + ": " + text));
                }
            }
        }
        return Main.SUCCESS;
    }
}
