package dev.dunlin.core.fleet;

import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * One job's part of one agent: some slots, each with the resources for one task, and the tasks handed over to run in
 * them. There are never more slots than tasks. The tasks beyond the slots are the backlog.
 *
 * <p>The agent has at most the tasks that the server counts here, and runs at most the slots that it was told, so
 * accounting by slots can never overcommit it, however late its reports arrive.
 */
public final class Share {
    private final Job job;
    private final Agent agent;
    private final Map<Integer, Long> startedAtMillis = new TreeMap<>();
    private final Set<Integer> preempted = new TreeSet<>();

    /** Of a loan: the lender's agents that run the tasks which have started. */
    private Map<Integer, String> runners = Map.of();

    /** Its slots, by when they were opened. */
    final NavigableMap<Long, Stint> stints = new TreeMap<>();

    Shape shape;
    int slots;
    private int recalledTo = Integer.MAX_VALUE;
    private long recalledAtMillis;

    Share(Job job, Shape shape, Agent agent) {
        this.job = job;
        this.shape = shape;
        this.agent = agent;
    }

    public Shape shape() {
        return shape;
    }

    public Job job() {
        return job;
    }

    public Agent agent() {
        return agent;
    }

    public int slots() {
        return slots;
    }

    /** When the oldest of its slots was opened. It must have one. */
    public long firstStartMillis() {
        return stints.firstKey();
    }

    /** Tells when its slots were opened, and how many then. */
    public void eachStart(ObjIntConsumer<Long> listener) {
        stints.forEach((atMillis, stint) -> listener.accept(atMillis, stint.slots));
    }

    public RoaringBitmap held() {
        return job.tasks().held(agent.name());
    }

    public int backlog() {
        return held().getCardinality() - slots;
    }

    /** Whether this is the attempt that the agent was given, and not a stale one. */
    public boolean holds(int task, int attempt) {
        return held().contains(task) && job.tasks().attempt(task) == attempt;
    }

    /** The tasks that the agent has said it started, and when. */
    public Map<Integer, Long> started() {
        return startedAtMillis;
    }

    public void runsOn(int task, String runner) {
        runners = runners.isEmpty() ? new TreeMap<>() : runners;
        runners.put(task, runner);
    }

    /** The name of the agent that runs the task, be it in another pool. */
    public String runner(int task) {
        return runners.getOrDefault(task, agent.name());
    }

    /** The tasks that the agent was told to stop for other work. */
    public Set<Integer> preempted() {
        return preempted;
    }

    /** Returns how many of these tasks had started. */
    int forget(RoaringBitmap gone) {
        int before = startedAtMillis.size();
        if (gone.getCardinality() < before) {
            gone.forEach((int task) -> startedAtMillis.remove(task));
        } else {
            startedAtMillis.keySet().removeIf(gone::contains);
        }
        preempted.removeIf(gone::contains);
        if (!runners.isEmpty()) {
            runners.keySet().retainAll(startedAtMillis.keySet());
        }
        return before - startedAtMillis.size();
    }

    /** Notes a recall, and returns whether it asks for more than the agent was asked already. */
    public boolean recall(int keep, long now) {
        if (keep >= recalledTo) {
            return false;
        }
        recalledTo = keep;
        recalledAtMillis = now;
        return true;
    }

    public long recalledAtMillis() {
        return recalledAtMillis;
    }

    /** An assignment or a new link ends a recall. */
    public void endRecall() {
        recalledTo = Integer.MAX_VALUE;
    }
}
