package dev.dunlin.core.prediction;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps each job's {@link RunTimes} until enough has been learnt to work them out again. */
public final class MachineTimes {
    private static final int PANEL_SIZE = 48;
    private static final int TIMES_KEPT = 200_000;

    /** Facts and agents change too, and so does a machine's pace while much has been learnt already. */
    private static final long KEPT_MILLIS = 300_000;

    /** Times are renewed when the runs behind them have grown by one part in this many. */
    private static final int GROWTH = 16;

    private static final int LEAST_RUNS = 4;

    private static final class Entry {
        final Job job;
        final Work work;
        final Shape shape;
        final long runs;
        final long atMillis;

        @Nullable
        RunTimes times;

        @Nullable
        Boolean worthComparing;

        Entry(Job job, Work work, Shape shape, long runs, long atMillis) {
            this.job = job;
            this.work = work;
            this.shape = shape;
            this.runs = runs;
            this.atMillis = atMillis;
        }
    }

    private final Predictions predictions;
    private final Fleet fleet;
    private final Map<Long, Entry> entries = new HashMap<>();
    private List<Agent> panel = List.of();
    private long panelAsOf = -1;
    private double poolCpus;
    private int times;

    public MachineTimes(Expectations expectations, Fleet fleet) {
        predictions = expectations.predictions;
        this.fleet = fleet;
    }

    public RunTimes of(Job job, Shape shape, long now) {
        return times(job, entry(job, shape, now));
    }

    /** Null unless runs have shown that it matters where the job's tasks go. That is quick to find out. */
    public @Nullable RunTimes differing(Job job, Shape shape, long now) {
        if (fleet.all().size() < 2) {
            return null;
        }
        Entry entry = entry(job, shape, now);
        if (entry.worthComparing == null) {
            entry.worthComparing = (entry.runs >= LEAST_RUNS || predictions.hasOracle())
                    && times(job, entry).differ();
        }
        return entry.worthComparing ? entry.times : null;
    }

    /** Of the agents that take tasks. */
    public double poolCpus() {
        panel();
        return poolCpus;
    }

    public void forget(long job) {
        entries.remove(job);
    }

    private Entry entry(Job job, Shape shape, long now) {
        if (panelAsOf != fleet.changes() || times > TIMES_KEPT) {
            entries.clear();
            times = 0;
            panel = List.of();
            panelAsOf = fleet.changes();
        }
        Entry entry = entries.get(job.id());
        if (entry == null
                || entry.job != job
                || entry.shape != shape
                || predictions.runs(entry.work) > entry.runs + entry.runs / GROWTH
                || now - entry.atMillis > KEPT_MILLIS) {
            Work work = predictions.typical(job);
            entry = new Entry(job, work, shape, predictions.runs(work), now);
            entries.put(job.id(), entry);
        }
        return entry;
    }

    private RunTimes times(Job job, Entry entry) {
        if (entry.times == null) {
            List<Agent> agents = panel();
            HostTimes hostTimes = agents.isEmpty()
                    ? HostTimes.declared(0)
                    : predictions.hostTimes(job, entry.work, Host.of(agents.getFirst()));
            entry.times = new RunTimes(hostTimes, job.id(), entry.shape, agents, () -> times++);
        }
        return entry.times;
    }

    /** The same agents for all jobs, so that chance in the choice cancels out between them. */
    private List<Agent> panel() {
        if (panel.isEmpty()) {
            List<Agent> all = fleet.all().stream().filter(Agent::working).toList();
            poolCpus = all.stream()
                    .mapToDouble(agent -> agent.profile().resources().cpus())
                    .sum();
            int size = Math.min(PANEL_SIZE, all.size());
            panel = IntStream.range(0, size)
                    .mapToObj(i -> all.get((int) ((long) i * all.size() / size)))
                    .toList();
        }
        return panel;
    }
}
