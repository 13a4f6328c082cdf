package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Allowance;
import dev.dunlin.api.Units;
import dev.dunlin.api.UserShare;
import dev.dunlin.cli.show.Table;
import dev.dunlin.client.http.SchedulingApi;
import dev.dunlin.protocol.text.Words;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "shares",
        header = "List what each user has of the pool, or set a user's weight and limit.",
        footerHeading = "%nExample:%n",
        footer = "  dunlin shares set builds --weight 2 --max-running 100")
final class SharesCommand implements Callable<Integer> {
    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        json.list(
                PoolAccess.askScheduling(SchedulingApi::shares),
                "No user has had a task or a share yet.",
                new Table<UserShare>()
                        .text("USER", UserShare::user)
                        .number(
                                "WEIGHT",
                                share -> Units.formatNumber(share.allowance().weight(), 3))
                        .number("RUNNING", share -> Words.count(share.running()))
                        .number(
                                "LIMIT",
                                share -> share.allowance().maxRunning() == 0
                                        ? null
                                        : Words.count(share.allowance().maxRunning()))
                        .number("CPUS", share -> Units.formatNumber(share.cpus(), 3))
                        .number("RECENT CPUS", share -> Units.formatNumber(share.recentCpus(), 3)));
        return Main.SUCCESS;
    }

    @Command(name = "set", sortOptions = false, header = "Set a user's weight, limit or both. What is not given stays.")
    void set(
            @Parameters(paramLabel = "USER", description = "The user's name.") String user,
            @Option(
                            names = "--weight",
                            paramLabel = "W",
                            description = "Twice the weight gets twice the CPUs (at first: 1).")
                    @Nullable
                    Double weight,
            @Option(
                            names = "--max-running",
                            paramLabel = "N",
                            description = "Run at most N of the user's tasks at once; 0 for no limit.")
                    @Nullable
                    Integer maxRunning) {
        if (weight == null && maxRunning == null) {
            throw badInput("There is nothing to change. Give --weight or --max-running.");
        }
        PoolAccess.changeScheduling(api -> {
            Allowance old = api.settings().users().getOrDefault(user, Allowance.DEFAULT);
            api.setAllowance(
                    user,
                    new Allowance(
                            requireNonNullElse(weight, old.weight()),
                            requireNonNullElse(maxRunning, old.maxRunning())));
        });
    }
}
