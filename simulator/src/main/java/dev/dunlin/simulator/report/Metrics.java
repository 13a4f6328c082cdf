package dev.dunlin.simulator.report;

import dev.dunlin.simulator.Run;
import dev.dunlin.simulator.Schedule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one simulation, as {@code --json} prints them. Means are over the tasks that finished.
 *
 * @param jobs those of which a task finished
 * @param utilization the part of all CPU time that was in use, from the first arrival to the last end
 * @param predictionAccuracy the mean ratio of the smaller to the larger of prediction and run time; null if no task had one
 * @param boundCoverage the part of those tasks that ended within the upper bound of their prediction
 * @param users the largest share first
 */
public record Metrics(
        String policy,
        long jobs,
        long tasks,
        long skipped,
        long unfinished,
        long preemptions,
        double cpus,
        double meanWaitSeconds,
        double maxWaitSeconds,
        double meanBoundedSlowdown,
        double utilization,
        @Nullable Double predictionAccuracy,
        @Nullable Double boundCoverage,
        double makespanSeconds,
        List<User> users) {

    /** @param share of the CPU time that all users had */
    public record User(
            String user,
            long tasks,
            double cpuSeconds,
            double share,
            double meanWaitSeconds,
            double meanBoundedSlowdown) {}

    public static Metrics of(String policy, Schedule schedule) {
        List<Run> completed = schedule.completed().toList();
        double cpuSeconds = cpuSeconds(schedule.runs());
        double makespanSeconds = schedule.makespanMillis() / 1000.0;
        List<Run> predicted =
                completed.stream().filter(run -> run.predictedMillis() > 0).toList();
        return new Metrics(
                policy,
                completed.stream().mapToInt(Run::job).distinct().count(),
                completed.size(),
                schedule.skipped(),
                schedule.unfinished(),
                schedule.runs().size() - completed.size(),
                schedule.cpus(),
                mean(completed, Run::waitSeconds),
                completed.stream().mapToDouble(Run::waitSeconds).max().orElse(0),
                mean(completed, Run::boundedSlowdown),
                cpuSeconds == 0 ? 0 : cpuSeconds / (schedule.cpus() * makespanSeconds),
                predicted.isEmpty() ? null : mean(predicted, Metrics::accuracy),
                predicted.isEmpty() ? null : mean(predicted, run -> run.runMillis() <= run.upperMillis() ? 1 : 0),
                makespanSeconds,
                users(schedule, cpuSeconds));
    }

    private static List<User> users(Schedule schedule, double allCpuSeconds) {
        List<User> users = new ArrayList<>();
        schedule.runs().stream().collect(Collectors.groupingBy(Run::user)).forEach((user, runs) -> {
            List<Run> completed = runs.stream().filter(run -> !run.preempted()).toList();
            double cpuSeconds = cpuSeconds(runs);
            users.add(new User(
                    user,
                    completed.size(),
                    cpuSeconds,
                    cpuSeconds == 0 ? 0 : cpuSeconds / allCpuSeconds,
                    mean(completed, Run::waitSeconds),
                    mean(completed, Run::boundedSlowdown)));
        });
        users.sort(Comparator.comparingDouble(User::share).reversed().thenComparing(User::user));
        return users;
    }

    private static double accuracy(Run run) {
        return Math.min(run.predictedMillis(), run.runMillis())
                / (double) Math.max(run.predictedMillis(), run.runMillis());
    }

    private static double cpuSeconds(List<Run> runs) {
        return runs.stream().mapToDouble(Run::cpuSeconds).sum();
    }

    private static double mean(List<Run> runs, ToDoubleFunction<Run> figure) {
        return runs.stream().mapToDouble(figure).average().orElse(0);
    }
}
