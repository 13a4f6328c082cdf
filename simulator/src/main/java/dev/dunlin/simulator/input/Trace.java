package dev.dunlin.simulator.input;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import dev.dunlin.core.job.Demand;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.simulator.Machine;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A log in the Standard Workload Format. */
public final class Trace {
    private static final int FIELDS = 18;
    private static final Pattern SIZE = Pattern.compile("(?i);\\s*Max(Procs|Nodes)\\s*:\\s*([1-9]\\d{0,8})(?:\\s.*)?");

    private record Entry(long number, long submitMillis, long runMillis, long estimateMillis, long cpus, String user) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> users = new HashMap<>();
    private long cpus;

    private Trace() {}

    public static Trace read(Path file) {
        Trace trace = new Trace();
        InputFile.eachLine(file, trace::add);
        if (trace.entries.isEmpty()) {
            throw badInput(file + " has no jobs.");
        }
        trace.entries.sort(Comparator.comparingLong(Entry::submitMillis).thenComparingLong(Entry::number));
        return trace;
    }

    private void add(String line) {
        if (!Fields.in(line)) {
            Matcher size = SIZE.matcher(line);
            if (size.matches() && (cpus == 0 || size.group(1).equalsIgnoreCase("Procs"))) {
                cpus = Long.parseLong(size.group(2));
            }
            return;
        }
        Fields fields = new Fields(line, FIELDS, "a job in the Standard Workload Format");
        long number = fields.whole(1, "job number");
        long submit = Math.round(fields.number(2, "submit time") * 1000);
        long run = Math.round(fields.number(4, "run time") * 1000);
        long allocated = fields.whole(5, "allocated CPUs");
        long requested = fields.whole(8, "requested CPUs");
        long requestedTime = Math.round(fields.number(9, "requested time") * 1000);
        long estimate = requestedTime > 0 ? requestedTime : run;
        entries.add(new Entry(
                number,
                submit,
                Math.min(run, estimate),
                estimate,
                requested > 0 ? requested : allocated,
                users.computeIfAbsent(fields.text(12), user -> user.equals("-1") ? "unknown" : user)));
    }

    /** The size of the machine, if the header gives it. */
    public OptionalLong cpus() {
        return cpus == 0 ? OptionalLong.empty() : OptionalLong.of(cpus);
    }

    /** The first jobs, up to the limit, that these machines can run. */
    public Workload workload(List<Machine> machines, int limit) {
        double[] sizes = machines.stream().mapToDouble(Machine::cpus).sorted().toArray();
        Map<Long, Integer> nodesByWidth = new HashMap<>();
        Map<JobTerms, JobTerms> shared = new HashMap<>();
        List<Submission> jobs = new ArrayList<>();
        long skipped = 0;
        for (int i = 0; i < entries.size() && jobs.size() < limit; i++) {
            Entry entry = entries.get(i);
            boolean complete = entry.submitMillis() >= 0 && entry.runMillis() > 0 && entry.cpus() > 0;
            int nodes = complete ? nodesByWidth.computeIfAbsent(entry.cpus(), width -> nodes(width, sizes)) : 0;
            if (nodes == 0) {
                skipped++;
            } else {
                JobTerms terms = shared.computeIfAbsent(terms(entry, nodes), same -> same);
                jobs.add(new Submission(entry.submitMillis(), terms, new long[] {entry.runMillis()}));
            }
        }
        return new Workload(jobs, skipped);
    }

    /** The fewest machines that can each take an equal part; 0 if there are not enough. The sizes ascend. */
    private static int nodes(long width, double[] sizes) {
        for (int nodes = 1; nodes <= Math.min(sizes.length, Limits.NODES); nodes++) {
            if (sizes[sizes.length - nodes] >= (double) Math.ceilDiv(width, nodes)) {
                return nodes;
            }
        }
        return 0;
    }

    private static JobTerms terms(Entry entry, int nodes) {
        Resources needs = new Resources(Math.ceilDiv(entry.cpus(), nodes) * 1000, 0, Map.of());
        TaskFacts task = new TaskFacts(entry.user(), "trace", 0, needs, nodes, 0, false);
        return new JobTerms(
                new Demand(task, List.of(), null, List.of()),
                task.program(),
                0,
                0,
                entry.estimateMillis(),
                0,
                false,
                false,
                false,
                0,
                0,
                true,
                null,
                null,
                null);
    }
}
