package dev.dunlin.core.dispatch;

import dev.dunlin.api.Attempt;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A round of dispatch. First, free resources become slots for jobs in order. Then each share's backlog is topped up,
 * or taken back if a job that comes earlier is waiting for its resources.
 */
public final class Dispatcher {
    /** How long free slots are kept for recalled tasks. An agent that is slow to answer must not idle the others. */
    private static final long RECALL_PATIENCE_MILLIS = 1000;

    private final Jobs jobs;
    private final Fleet fleet;
    private final Consumer<Effect> effects;
    private final WaitingJobs waiting = new WaitingJobs();
    private final Map<Long, Pace> paces = new HashMap<>();

    /** The shares that grow in this round, with the tasks that each gets, so that each hears of it once. */
    private final Map<Share, RoaringBitmap> assigned = new LinkedHashMap<>();

    /** Agents whose free room is kept for tasks that are on their way back from other agents. */
    private final Set<Agent> reserved = new LinkedHashSet<>();

    private boolean moreWork;

    public Dispatcher(Jobs jobs, Fleet fleet, Consumer<Effect> effects) {
        this.jobs = jobs;
        this.fleet = fleet;
        this.effects = effects;
    }

    /** Tasks have become ready, so agents that have not changed are worth a look too. */
    public void workArrived() {
        moreWork = true;
    }

    public void measured(Job job, List<Attempt> attempts) {
        Pace pace = paces.computeIfAbsent(job.id(), _ -> new Pace());
        attempts.forEach(attempt -> pace.add(attempt.durationMicros()));
    }

    public void forget(long job) {
        paces.remove(job);
    }

    public void round(long now) {
        jobs.touched().forEach(this::requeue);
        List<Agent> agents = fleet.takeChanged(moreWork);
        moreWork = false;
        if (agents.isEmpty()) {
            return;
        }
        grantSlots(agents, now);
        List<Job> heads = waiting.heads();
        for (Agent agent : agents) {
            agent.shares().forEach(share -> tendBacklog(share, heads, now));
        }
        assigned.forEach(this::announce);
        assigned.clear();
        reserved.forEach(fleet::revisit);
        reserved.clear();
    }

    /** A job with a backlog counts as waiting: if its tasks turn out slow, they should spread to free agents. */
    private void requeue(Job job) {
        if (job.readyCount() > 0 || deepestBacklog(job) != null) {
            waiting.add(job);
        } else {
            waiting.remove(job);
        }
    }

    private void grantSlots(List<Agent> agents, long now) {
        PriorityQueue<Job> line = new PriorityQueue<>(Job.ORDER);
        line.addAll(waiting.heads());
        while (!line.isEmpty()) {
            Job job = line.remove();
            List<Agent> open = new ArrayList<>(agents);
            open.removeIf(agent -> !hasRoom(agent, job));
            if (open.isEmpty()) {
                continue; // and no later job of this shape has room either
            }
            spread(job, open);
            open.removeIf(agent -> !hasRoom(agent, job));
            if (!open.isEmpty()) {
                recallFor(job, open, now);
            }
            Job next = waiting.after(job);
            if (next != null) {
                line.add(next);
            }
            requeue(job);
        }
    }

    private boolean hasRoom(Agent agent, Job job) {
        return agent.serves(job)
                && !reserved.contains(agent)
                && agent.free().roomFor(job.terms().needs()) > 0;
    }

    /** Hands out slots one at a time to the least loaded agent, until tasks or room run out. */
    private void spread(Job job, List<Agent> open) {
        PriorityQueue<Agent> byLoad = new PriorityQueue<>(Dispatcher::compareLoad);
        byLoad.addAll(open);
        while (!byLoad.isEmpty()) {
            Agent agent = byLoad.remove();
            Share share = agent.share(job.id());
            int promised = share == null ? 0 : share.backlog();
            if (promised <= 0 && job.readyCount() == 0) {
                continue;
            }
            share = fleet.open(job, agent);
            // With no other agent to be fair to, all the slots go at once.
            int room = byLoad.isEmpty() ? agent.free().roomFor(job.terms().needs()) : 1;
            int slots = Math.min(room, promised + job.readyCount());
            fleet.setSlots(share, share.slots() + slots);
            assign(share, Math.max(0, slots - promised));
            if (hasRoom(agent, job)) {
                byLoad.add(agent);
            }
        }
    }

    private static int compareLoad(Agent a, Agent b) {
        int byFreeShare = Double.compare(freeShare(b), freeShare(a));
        return byFreeShare != 0 ? byFreeShare : a.name().compareTo(b.name());
    }

    private static double freeShare(Agent agent) {
        return agent.free().milliCpus() / (double) agent.profile().resources().milliCpus();
    }

    /** The job has room on these agents, but its remaining tasks lie in the backlogs of others. */
    private void recallFor(Job job, List<Agent> open, long now) {
        Share share = deepestBacklog(job);
        if (share == null) {
            return;
        }
        int coming = share.backlog() - share.backlog() / 2;
        recall(share, share.backlog() - coming, now);
        if (now - share.recalledAtMillis() < RECALL_PATIENCE_MILLIS) {
            for (int i = 0; i < open.size() && coming > 0; i++) {
                reserved.add(open.get(i));
                coming -= open.get(i).free().roomFor(job.terms().needs());
            }
        }
    }

    private @Nullable Share deepestBacklog(Job job) {
        Share deepest = null;
        for (Share share : fleet.shares(job)) {
            if (share.agent().connected() && share.backlog() > (deepest == null ? 0 : deepest.backlog())) {
                deepest = share;
            }
        }
        return deepest;
    }

    private void tendBacklog(Share share, List<Job> heads, long now) {
        Job job = share.job();
        if (now >= job.expiresAtMillis() || isWanted(share, heads)) {
            recall(share, 0, now);
            return;
        }
        Pace pace = paces.get(job.id());
        int ready = job.readyCount();
        if (pace == null || ready == 0) {
            return;
        }
        int allSlots = 0;
        for (Share other : fleet.shares(job)) {
            allSlots += other.slots();
        }
        // The last tasks are dealt out in proportion to slots, so that agents finish together.
        long fair = Math.ceilDiv((long) ready * share.slots(), Math.max(allSlots, 1));
        int more = (int) Math.min(pace.backlog(share.slots(), job.inputBytes()) - share.backlog(), fair);
        if (more > 0) {
            assign(share, more);
        }
    }

    /** Whether an earlier job could start on this agent if the shares of later jobs ended. */
    private static boolean isWanted(Share share, List<Job> heads) {
        Agent agent = share.agent();
        for (Job earlier : heads) {
            if (Job.ORDER.compare(earlier, share.job()) < 0 && agent.serves(earlier)) {
                Resources reachable = agent.free();
                for (Share other : agent.shares()) {
                    if (Job.ORDER.compare(earlier, other.job()) < 0) {
                        reachable = reachable.plus(other.job().terms().needs(), other.slots());
                    }
                }
                if (reachable.roomFor(earlier.terms().needs()) > 0) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Takes back all of a job's backlog that has not started. */
    public void recallAll(Job job, long now) {
        fleet.shares(job).forEach(share -> recall(share, 0, now));
    }

    private void recall(Share share, int keep, long now) {
        if (share.backlog() <= keep || !share.agent().connected()) {
            return;
        }
        if (assigned.containsKey(share)) {
            announce(share, assigned.remove(share));
        }
        if (share.recall(keep, now)) {
            effects.accept(new Effect(
                    share.agent().name(), new ToAgent.Recall(share.job().id(), keep)));
        }
    }

    private void assign(Share share, int count) {
        RoaringBitmap all = assigned.computeIfAbsent(share, _ -> new RoaringBitmap());
        if (count > 0) {
            RoaringBitmap tasks = share.job().tasks().ready().limit(count);
            jobs.record(share.job(), new Change.Assigned(share.agent().name(), tasks));
            all.or(tasks);
        }
    }

    private void announce(Share share, RoaringBitmap tasks) {
        int[] numbers = tasks.toArray();
        int[] attempts = new int[numbers.length];
        Arrays.setAll(attempts, i -> share.job().tasks().attempt(numbers[i]));
        share.endRecall();
        effects.accept(new Effect(
                share.agent().name(),
                new ToAgent.Assign(share.job().id(), share.slots(), numbers, attempts, List.of())));
    }
}
