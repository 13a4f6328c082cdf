import static java.util.Objects.requireNonNull;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobState;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Options;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Offers deadlines to a loaded pool, and judges its answers by the true run times. Run it through bench/deadlines. */
@NullMarked
public final class Deadlines {
    private static final List<String> USERS = List.of("ann", "bob", "cat", "dan");
    private static final double OFFERS_PER_SECOND = 2.2;

    /** What is asked of the pool's CPUs by jobs with and without deadlines. */
    private static final double OFFERED_LOAD = 0.45;

    private static final double BACKGROUND_LOAD = 0.55;

    /** Of the natural logarithm of a task's time. */
    private static final double DEVIATION = 0.3;

    /** A deadline is between these multiples of the job's time on an empty pool, evenly in the logarithm. */
    private static final double TIGHTEST = 0.5;

    private static final double LOOSEST = 32;

    /** @param length of its tasks, against the mean of those with deadlines */
    private record Program(String name, double length) {}

    private static final List<Program> OFFERED =
            List.of(new Program("brief", 0.5), new Program("plain", 1), new Program("slow", 1.5));
    private static final List<Program> BACKGROUND = List.of(new Program("filler", 1), new Program("long", 5));

    /** @param job null if it was refused */
    private record Offer(
            long atMillis,
            long deadlineMillis,
            double[] millis,
            @Nullable Job job) {}

    private record Ran(long startMillis, long endMillis) {}

    /** @param tasks by their numbers */
    private record Outcome(Offer offer, List<Ran> tasks, long finishedAtMillis) {}

    private record Demand(long deadlineMillis, double[] millis) {}

    /** By the moment of the offer. */
    private final Map<Long, String> refusals = new HashMap<>();

    private final Dunlin dunlin;
    private final Path folder;
    private final Random random;
    private final int cpus;
    private final int mostTasks;
    private final double meanMillis;

    /** What a task is told for each millisecond: seconds to sleep, or turns of a loop. */
    private double perMilli = 0.001;

    private Deadlines(Dunlin dunlin, Path folder, int cpus, long seed) {
        this.dunlin = dunlin;
        this.folder = folder;
        this.cpus = cpus;
        random = new Random(seed);
        mostTasks = Math.max(3, cpus * 3 / 4);
        meanMillis = 1000 * OFFERED_LOAD * cpus / OFFERS_PER_SECOND / ((1 + mostTasks) / 2.0);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        boolean compute = switch (args[0]) {
            case "compute" -> true;
            case "sleep" -> false;
            default -> throw new IllegalArgumentException("Tasks either 'sleep' or 'compute'.");
        };
        int cpus = compute ? 2 : 16;
        boolean passed;
        try (Dunlin dunlin = Dunlin.connect()) {
            while (dunlin.agents().stream().mapToDouble(AgentStatus::cpus).sum() < cpus) {
                Thread.sleep(100);
            }
            Deadlines bench = new Deadlines(dunlin, Path.of(args[3]), cpus, Long.parseLong(args[2]));
            bench.prepare(compute);
            passed = bench.judge(bench.offer(Integer.parseInt(args[1])));
        }
        System.exit(passed ? 0 : 1);
    }

    /** A task reads its length from the environment, where no predictor looks. Each user runs each program a few times. */
    private void prepare(boolean compute) throws IOException {
        String work = compute ? "exec awk \"BEGIN { for (i = 0; i < $1; i++) x += sqrt(i) }\"" : "exec sleep \"$1\"";
        List<Program> all = new ArrayList<>(OFFERED);
        all.addAll(BACKGROUND);
        Program gauge = new Program("gauge", 0);
        all.add(gauge);
        for (Program program : all) {
            Path file = folder.resolve(program.name());
            Files.writeString(file, "#!/bin/sh\nset -- $LENGTHS\nshift $((DUNLIN_TASK - 1))\n" + work + "\n");
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        if (compute) {
            perMilli = 10_000;
            double[] lengths = DoubleStream.generate(() -> 200).limit(10).toArray();
            Job job = dunlin.submit(spec(gauge, lengths, Options.builder()));
            job.completion().join();
            perMilli *= 200
                    / ran(job).stream()
                            .mapToLong(ran -> ran.endMillis() - ran.startMillis())
                            .average()
                            .orElseThrow();
        }
        List<Job> jobs = new ArrayList<>();
        for (String user : USERS) {
            for (Program program : all.subList(0, all.size() - 1)) {
                jobs.add(dunlin.submit(spec(
                        program,
                        draw(program, program.length() > 2 ? 2 : 6),
                        Options.builder().user(user))));
            }
        }
        jobs.forEach(job -> job.completion().join());
    }

    private double[] draw(Program program, int tasks) {
        return DoubleStream.generate(() ->
                        meanMillis * program.length() * Math.exp(DEVIATION * (random.nextGaussian() - DEVIATION / 2)))
                .limit(tasks)
                .toArray();
    }

    private JobSpec spec(Program program, double[] millis, Options.Builder options) {
        String lengths = DoubleStream.of(millis)
                .mapToObj(each -> String.format(Locale.ROOT, "%.3f", each * perMilli))
                .collect(Collectors.joining(" "));
        return JobSpec.command(folder.resolve(program.name()).toString())
                .array("1-" + millis.length)
                .options(options.env("LENGTHS", lengths).directory("/").build());
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Both kinds of job arrive at random. One in four of those without a deadline has a higher priority. */
    private List<Offer> offer(int seconds) throws InterruptedException {
        double backgroundRate = OFFERS_PER_SECOND
                * BACKGROUND_LOAD
                / OFFERED_LOAD
                / BACKGROUND.stream().mapToDouble(Program::length).average().orElseThrow();
        double rate = OFFERS_PER_SECOND + backgroundRate;
        List<Offer> offers = new ArrayList<>();
        long began = System.currentTimeMillis();
        for (double at = 0; at < seconds; at += random.nextExponential() / rate) {
            Thread.sleep(Math.max(0, began + (long) (1000 * at) - System.currentTimeMillis()));
            boolean promised = random.nextDouble() < OFFERS_PER_SECOND / rate;
            Program program = any(promised ? OFFERED : BACKGROUND);
            double[] millis = draw(program, 1 + random.nextInt(mostTasks));
            Options.Builder options = Options.builder().user(any(USERS));
            long now = System.currentTimeMillis();
            long deadline = 0;
            if (promised) {
                double alone = finish(new PriorityQueue<>(Collections.nCopies(cpus, 0.0)), millis);
                deadline = now + (long) (alone * TIGHTEST * Math.pow(LOOSEST / TIGHTEST, random.nextDouble()));
                options.deadline(Instant.ofEpochMilli(deadline));
            } else {
                options.priority(random.nextInt(4) / 3);
            }
            offers.add(new Offer(now, deadline, millis, submit(spec(program, millis, options), now)));
        }
        return offers;
    }

    private @Nullable Job submit(JobSpec spec, long now) {
        try {
            return dunlin.submit(spec);
        } catch (DunlinException e) {
            if (e.code() != DunlinException.Code.REFUSED) {
                throw e;
            }
            refusals.put(now, String.valueOf(e.getMessage()).split("\\. ", -1)[1]);
            return null;
        }
    }

    private static List<Ran> ran(Job job) {
        return job.tasks()
                .map(task -> {
                    long start = requireNonNull(task.startedAtMillis());
                    return new Ran(start, start + requireNonNull(task.durationMicros()) / 1000);
                })
                .toList();
    }

    private static Outcome await(Offer offer, Job job) {
        job.completion().join();
        JobStatus status = job.status();
        if (status.state() != JobState.SUCCEEDED || status.finishedAtMillis() == null) {
            throw new AssertionError(job + " has not succeeded");
        }
        return new Outcome(offer, ran(job), status.finishedAtMillis());
    }

    /** Gives each task the CPU that is free first. */
    private static double finish(PriorityQueue<Double> freeAt, double[] millis) {
        double last = 0;
        for (double each : millis) {
            double end = freeAt.remove() + each;
            freeAt.add(end);
            last = Math.max(last, end);
        }
        return last;
    }

    private Set<Demand> missed(List<Double> busyUntil, List<Demand> demands, long now) {
        PriorityQueue<Double> freeAt = new PriorityQueue<>(busyUntil);
        while (freeAt.size() < cpus) {
            freeAt.add((double) now);
        }
        Set<Demand> missed = new HashSet<>();
        for (Demand demand : demands.stream()
                .sorted(Comparator.comparingLong(Demand::deadlineMillis))
                .toList()) {
            if (finish(freeAt, demand.millis()) > demand.deadlineMillis()) {
                missed.add(demand);
            }
        }
        return missed;
    }

    /**
     * Whether a scheduler that knows every true time could have met it, and every earlier promise that it could meet
     * otherwise. It lets running tasks end, and then runs promised tasks alone, by deadline, with no time lost between them.
     */
    private boolean feasible(Offer offer, List<Outcome> outcomes) {
        long now = offer.atMillis();
        List<Double> busyUntil = new ArrayList<>();
        List<Demand> demands = new ArrayList<>();
        for (Outcome earlier : outcomes) {
            if (earlier.offer().atMillis() < now) {
                earlier.tasks().stream()
                        .filter(task -> task.startMillis() <= now && task.endMillis() > now)
                        .forEach(task -> busyUntil.add((double) task.endMillis()));
                if (earlier.offer().deadlineMillis() > now) {
                    demands.add(new Demand(
                            earlier.offer().deadlineMillis(),
                            earlier.tasks().stream()
                                    .filter(task -> task.startMillis() > now)
                                    .mapToDouble(task -> task.endMillis() - task.startMillis())
                                    .toArray()));
                }
            }
        }
        Set<Demand> anyway = missed(busyUntil, demands, now);
        demands.add(new Demand(offer.deadlineMillis(), offer.millis()));
        return anyway.containsAll(missed(busyUntil, demands, now));
    }

    private boolean judge(List<Offer> all) {
        List<Outcome> outcomes = new ArrayList<>();
        for (Offer offer : all) {
            if (offer.job() != null) {
                outcomes.add(await(offer, offer.job()));
            }
        }
        long from = all.get(0).atMillis();
        long until = all.get(all.size() - 1).atMillis();
        long busy = outcomes.stream()
                .flatMap(outcome -> outcome.tasks().stream())
                .mapToLong(task -> Math.max(0, Math.min(until, task.endMillis()) - task.startMillis()))
                .sum();
        List<Offer> offers =
                all.stream().filter(offer -> offer.deadlineMillis() != 0).toList();
        System.out.printf(
                "%d deadlines beside %d other jobs, on %d CPUs that were %.0f%% busy%n",
                offers.size(), all.size() - offers.size(), cpus, 100.0 * busy / cpus / (until - from));
        double met = share(
                "met, of those accepted",
                outcomes.stream()
                        .filter(outcome -> outcome.offer().deadlineMillis() != 0)
                        .toList(),
                outcome -> outcome.finishedAtMillis() <= outcome.offer().deadlineMillis());
        double accepted = share(
                "accepted, of the feasible",
                offers.stream().filter(offer -> feasible(offer, outcomes)).toList(),
                offer -> offer.job() != null);
        share(
                "accepted, of the others",
                offers.stream().filter(offer -> !feasible(offer, outcomes)).toList(),
                offer -> offer.job() != null);
        offers.stream()
                .filter(offer -> offer.job() == null && feasible(offer, outcomes))
                .collect(Collectors.groupingBy(
                        offer -> refusals.getOrDefault(offer.atMillis(), ""), Collectors.counting()))
                .forEach((why, count) -> System.out.printf("feasible, but refused: %3d  %s%n", count, why));
        return met >= 0.95 && accepted >= 0.8;
    }

    private static <T> double share(String what, List<T> all, Predicate<T> test) {
        long count = all.stream().filter(test).count();
        System.out.printf("%-26s %3d of %3d  %5.1f%%%n", what, count, all.size(), 100.0 * count / all.size());
        return (double) count / all.size();
    }
}
