package dev.dunlin.simulator.report;

import dev.dunlin.api.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Policies side by side, as tables of text that the terminal and the HTML report both show. */
public final class Comparison {
    /** The first column names the row, and the others hold figures. */
    public record Grid(List<String> titles, List<List<String>> rows) {}

    private final List<Metrics> results;

    public Comparison(List<Metrics> results) {
        this.results = results;
    }

    /** What was replayed, and what was not. */
    public List<String> notes() {
        Metrics first = results.getFirst();
        List<String> notes = new ArrayList<>();
        notes.add("Jobs: " + count(first.jobs()) + ". Tasks: " + count(first.tasks()) + ". Skipped: "
                + count(first.skipped()) + ". CPUs: " + Units.formatNumber(first.cpus(), 3) + ".");
        for (Metrics result : results) {
            if (result.unfinished() > 0) {
                notes.add("Under " + result.policy()
                        + ", the figures leave out tasks that expired or that no machine would take: "
                        + count(result.unfinished()) + ".");
            }
        }
        return notes;
    }

    public Grid policies() {
        return new Grid(
                List.of(
                        "Policy",
                        "Mean wait",
                        "Longest wait",
                        "Bounded slowdown",
                        "Utilisation",
                        "Makespan",
                        "Prediction accuracy"),
                results.stream()
                        .map(result -> List.of(
                                result.policy(),
                                time(result.meanWaitSeconds()),
                                time(result.maxWaitSeconds()),
                                decimals(result.meanBoundedSlowdown(), 2),
                                percent(result.utilization()),
                                time(result.makespanSeconds()),
                                result.predictionAccuracy() == null ? "-" : decimals(result.predictionAccuracy(), 3)))
                        .toList());
    }

    /** The users with the largest shares under the first policy, with their mean wait under each. */
    public Grid users(int limit) {
        List<String> titles = new ArrayList<>(List.of("User", "Tasks", "Share"));
        List<Map<String, String>> waits = new ArrayList<>();
        for (Metrics result : results) {
            titles.add("Wait: " + result.policy());
            waits.add(result.users().stream()
                    .collect(Collectors.toMap(Metrics.User::user, user -> time(user.meanWaitSeconds()))));
        }
        return new Grid(
                titles,
                results.getFirst().users().stream()
                        .limit(limit)
                        .map(user -> Stream.concat(
                                        Stream.of(user.user(), count(user.tasks()), percent(user.share())),
                                        waits.stream().map(wait -> wait.getOrDefault(user.user(), "-")))
                                .toList())
                        .toList());
    }

    static String time(double seconds) {
        return seconds == 0 ? "0s" : Units.formatMillis(Math.round(seconds * 1000));
    }

    private static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    private static String percent(double part) {
        return decimals(100 * part, 1) + "%";
    }

    private static String decimals(double value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
}
