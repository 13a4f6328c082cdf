package dev.dunlin.cli;

import dev.dunlin.api.Balance;
import dev.dunlin.api.LedgerEntry;
import dev.dunlin.cli.show.Table;
import dev.dunlin.client.http.ContractsApi;
import dev.dunlin.protocol.text.Costs;
import dev.dunlin.protocol.text.Words;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "usage",
        sortOptions = false,
        header = "Show what this pool has borrowed from other pools and lent to them, in credits.",
        description = "Administrators see all. Other users see what they have borrowed.")
final class UsageCommand implements Callable<Integer> {
    private static final int PAGE = 1000;
    private static final String NONE = "No other pool has run a task for this one, nor this one for another.";

    @Option(names = "--jobs", description = "List each job, the latest first, in place of the totals.")
    boolean jobs;

    @Option(names = "--pool", paramLabel = "NAME", description = "Only the dealings with this pool.")
    @Nullable
    String other;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            ContractsApi api = pool.api().contracts();
            String none = other == null ? NONE : "The ledger has nothing of the pool '" + other + "'.";
            if (jobs) {
                json.list(entries(api), none, entryTable());
            } else {
                json.list(
                        api.balances().stream()
                                .filter(balance -> other == null || other.equals(balance.pool()))
                                .toList(),
                        none,
                        balanceTable());
            }
        }
        return Main.SUCCESS;
    }

    private List<LedgerEntry> entries(ContractsApi api) {
        return Stream.iterate(0, offset -> offset + PAGE)
                .map(offset -> api.entries(other, offset, PAGE))
                .takeWhile(page -> !page.isEmpty())
                .flatMap(List::stream)
                .toList();
    }

    private static Table<Balance> balanceTable() {
        return new Table<Balance>()
                .text("SIDE", Balance::side)
                .text("POOL", Balance::pool)
                .number("JOBS", balance -> Words.count(balance.jobs()))
                .number("ATTEMPTS", balance -> Words.count(balance.attempts()))
                .number("TIME", balance -> Words.micros(balance.micros()))
                .number("CREDITS", Balance::charge)
                .number("WAIVED", Balance::waived)
                .text("TRUST", balance -> Costs.trust(balance.trust()));
    }

    private static Table<LedgerEntry> entryTable() {
        return new Table<LedgerEntry>()
                .text("SIDE", LedgerEntry::side)
                .text("POOL", LedgerEntry::pool)
                .number("JOB", LedgerEntry::job)
                .text("USER", LedgerEntry::user)
                .number("ATTEMPTS", entry -> Words.count(entry.attempts()))
                .number("TIME", entry -> Words.micros(entry.micros()))
                .number("CREDITS", LedgerEntry::charge)
                .number("WAIVED", LedgerEntry::waived)
                .text("CHANGED", entry -> Words.time(entry.atMillis()));
    }
}
