package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Moments;
import dev.dunlin.protocol.Hours;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** When an agent may use a machine that also serves for other things. */
final class HarvestOptions {
    @Option(
            names = "--hours",
            paramLabel = "HOURS",
            description = "Work only then, by this machine's clock, as in 'Mon-Fri 22:00-07:55; Sat,Sun'.")
    List<String> weekly = new ArrayList<>();

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "Hand all work back and end then, as in '2027-03-31 18:00', 18:00 or 8h.")
    @Nullable
    String until;

    Hours hours() {
        Hours hours = weekly.isEmpty() ? Hours.ALWAYS : Hours.parse(String.join("; ", weekly), ZoneId.systemDefault());
        if (until == null) {
            return hours;
        }
        ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
        Instant end = Moments.parse(until, now);
        if (!end.isAfter(now.toInstant())) {
            throw badInput("--until " + until + " has passed already.");
        }
        return hours.until(end.toEpochMilli());
    }
}
