package dev.dunlin.cli;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Tender;
import dev.dunlin.api.Units;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.protocol.text.Costs;
import dev.dunlin.protocol.text.Outlooks;
import dev.dunlin.protocol.text.Words;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "quote",
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "Ask this pool and others what a job would cost and when it would finish. Submit nothing.",
        description = "It takes the options of 'submit'. The exit status is 2 if the job would be refused.",
        footerHeading = "%nExample:%n",
        footer =
                "  dunlin quote --array 1-500 --estimate 2m --deadline 09:00 --budget 40 --least cost -- ./render {index}")
final class QuoteCommand implements Callable<Integer> {
    @Mixin
    JobSource job;

    @Override
    public Integer call() {
        JobSpec spec = job.toSpec();
        Tender tender;
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            tender = pool.api().contracts().tender(spec);
        }
        if (job.json) {
            new JsonOption().print(tender);
        } else {
            print(tender, System.currentTimeMillis());
        }
        if (tender.refusal() != null) {
            throw new DunlinException(DunlinException.Code.REFUSED, tender.refusal());
        }
        return Main.SUCCESS;
    }

    private static void print(Tender tender, long now) {
        new Table<Tender.Bid>()
                .text("POOL", bid -> Costs.pool(bid.pool(), bid.home()))
                .number(
                        "TASK-HOUR",
                        bid -> bid.tariff() == null ? null : bid.tariff().hour())
                .number("PRICE", Tender.Bid::price)
                .number("RESERVE", Tender.Bid::reserve)
                .text("FINISH IN", bid -> bid.finish() == null ? null : Outlooks.wait(bid.finish(), now))
                .number("TAKES", bid -> Words.count(bid.tasks()))
                .number("TRUST", bid -> bid.trust() == null ? null : Units.formatNumber(bid.trust(), 2))
                .text("WHY NOT ALL", Tender.Bid::refusal)
                .print(tender.bids().stream());
        if (!tender.award().isEmpty()) {
            Terminal.print("");
            Terminal.print("Award: " + Costs.award(tender.award(), now));
        }
    }
}
