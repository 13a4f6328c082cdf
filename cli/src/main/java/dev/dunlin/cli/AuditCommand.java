package dev.dunlin.cli;

import dev.dunlin.api.AuditEntry;
import dev.dunlin.cli.show.Table;
import dev.dunlin.protocol.text.Words;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", header = "List administrative acts, newest first.")
final class AuditCommand implements Callable<Integer> {
    @Option(names = "--limit", paramLabel = "N", description = "How many (default: 100).")
    int limit = 100;

    @Option(names = "--before", paramLabel = "ID", description = "Only entries older than this one.")
    long before = Long.MAX_VALUE;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        json.list(
                PoolAccess.askAccounts(api -> api.audit(before, limit)),
                "The audit log is empty.",
                new Table<AuditEntry>()
                        .number("ID", AuditEntry::id)
                        .text("TIME", entry -> Words.time(entry.atMillis()))
                        .text("USER", AuditEntry::user)
                        .text("FROM", AuditEntry::source)
                        .number("STATUS", AuditEntry::status)
                        .text("ACTION", AuditEntry::action)
                        .text("DETAIL", AuditEntry::detail));
        return Main.SUCCESS;
    }
}
