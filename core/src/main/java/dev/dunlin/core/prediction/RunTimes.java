package dev.dunlin.core.prediction;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.matching.Shape;
import java.util.IdentityHashMap;
import java.util.List;

/** How long one job's tasks would run on each agent. It works out a time when it is first asked for it. */
public final class RunTimes {
    /** Times within this ratio count as alike. */
    public static final double MARGIN = 1.2;

    /** The part of its time that an untried agent is let off, so that it gets a trial. */
    private static final double OPTIMISM = 0.2;

    /** The part that is added while it is on trial. */
    private static final double CAUTION = 0.3;

    /** A task that is overdue is expected to take this many times what it has had. */
    private static final double OVERRUN = 1.5;

    private static final class Known {
        double fullMillis;
        double doubt;
        double load = 1;
        double millisAtLoad;
    }

    private final HostTimes hostTimes;
    private final boolean known;
    private final long job;
    private final double cpus;
    private final Runnable onGrowth;
    private final IdentityHashMap<Agent, Known> byAgent = new IdentityHashMap<>(4);
    private final double usualMillis;
    private double leastMillis = Double.POSITIVE_INFINITY;
    private double mostMillis;

    /** @param panel agents that stand for the pool */
    RunTimes(HostTimes hostTimes, long job, Shape shape, List<Agent> panel, Runnable onGrowth) {
        known = !panel.isEmpty() && hostTimes.millisOn(Host.of(panel.getFirst())) > 0;
        this.hostTimes = known ? hostTimes : HostTimes.declared(1);
        this.job = job;
        this.onGrowth = onGrowth;
        cpus = shape.needs().cpus();
        double allCpus = 0;
        double pace = 0;
        for (Agent agent : panel) {
            if (agent.serves(shape)) {
                double millis = known(agent).fullMillis;
                leastMillis = Math.min(leastMillis, millis);
                mostMillis = Math.max(mostMillis, millis);
                allCpus += agent.profile().resources().cpus();
                pace += agent.profile().resources().cpus() / millis;
            }
        }
        usualMillis = pace > 0 ? allCpus / pace : 0;
    }

    private Known known(Agent agent) {
        Known entry = byAgent.get(agent);
        if (entry == null) {
            Host full = new Host(agent.name(), agent.facts(), 1);
            entry = new Known();
            entry.fullMillis = hostTimes.millisOn(full);
            entry.millisAtLoad = entry.fullMillis;
            entry.doubt = hostTimes.doubtAbout(full);
            byAgent.put(agent, entry);
            onGrowth.run();
        }
        return entry;
    }

    /** False if only the agents' speeds are known. All times are then 0. */
    public boolean known() {
        return known && usualMillis > 0;
    }

    public boolean differ() {
        return mostMillis > MARGIN * leastMillis;
    }

    /** At the pace of the whole pool, when it is full. */
    public double usualMillis() {
        return known() ? usualMillis : 0;
    }

    /** On the agent that suits it best, when that is full. */
    public double leastMillis() {
        return known() ? leastMillis : 0;
    }

    public double millisIfFull(Agent agent) {
        return known ? known(agent).fullMillis : 0;
    }

    /** At the load that the agent would have with one more of these tasks. */
    public double millisIfStarted(Agent agent) {
        if (!known) {
            return 0;
        }
        Known entry = known(agent);
        double load = Math.min(
                1,
                1 - (agent.free().cpus() - cpus) / agent.profile().resources().cpus());
        if (load != entry.load) {
            entry.load = load;
            entry.millisAtLoad = hostTimes.millisOn(new Host(agent.name(), agent.facts(), load));
        }
        return entry.millisAtLoad;
    }

    /** What to multiply its time by where a bad surprise would be dear, as it is for the last tasks. */
    public double fear(Agent agent) {
        return 1 + known(agent).doubt;
    }

    /** The time there over the usual time. */
    public double slowness(Agent agent) {
        return usualMillis > 0 ? known(agent).fullMillis / usualMillis : known ? 1 : known(agent).fullMillis;
    }

    /**
     * What to multiply its time by, for one more task. An agent that has seldom run such tasks gets the benefit of the
     * doubt, but for one at a time. Tasks that are overdue there count against it, long before they end.
     *
     * @param granted 1 if that task already has its slot
     */
    public double hope(Agent agent, int granted, long now) {
        Known entry = known(agent);
        Share share = agent.share(job);
        if (share == null || share.slots() <= granted) {
            return 1 - OPTIMISM * entry.doubt;
        }
        double overrun =
                known && share.backlog() <= 0 ? (double) (now - share.firstStartMillis()) / entry.fullMillis : 0;
        return 1 + entry.doubt * Math.max(CAUTION, OVERRUN * overrun - 1);
    }
}
