package dev.dunlin.core;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobDelta;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.core.job.TaskSets;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * The core's front. The caller hands in any number of events, then calls {@link #decide} to end the round. It calls
 * that again by {@link #nextAlarm} even if nothing happens. Time never runs backwards.
 */
public final class Pool {
    private final List<Effect> effects = new ArrayList<>();
    private final Jobs jobs = new Jobs();
    private final Fleet fleet;
    private final Dispatcher dispatcher;
    private final Lifecycle lifecycle;
    private final Membership membership;

    /** @param leasesRun false if agents have no way to reach this server, and so must not be blamed for silence */
    public Pool(long leaseMillis, boolean leasesRun) {
        fleet = new Fleet(leaseMillis, leasesRun);
        dispatcher = new Dispatcher(jobs, fleet, effects::add);
        lifecycle = new Lifecycle(jobs, fleet, dispatcher, effects::add);
        membership = new Membership(jobs, fleet, lifecycle, effects::add);
    }

    public void handle(Event event, long now) {
        switch (event) {
            case Event.Submitted(long job, JobTerms terms, IndexRanges tasks, int inputBytes) -> {
                jobs.add(job, terms, TaskSets.of(tasks), inputBytes, now);
                dispatcher.workArrived();
            }
            case Event.Appended(long job, int firstTask, int count, int inputBytes) -> {
                jobs.record(jobs.get(job), new Change.Appended(firstTask, count, inputBytes));
                dispatcher.workArrived();
            }
            case Event.Cancelled(long job, Integer task) -> lifecycle.cancel(jobs.get(job), task);
            case Event.Retried(long job, Integer task) -> lifecycle.retry(jobs.get(job), task, now);
            case Event.Restored(Job job) -> {
                jobs.restore(job);
                job.holders().forEach(agent -> fleet.open(job, fleet.get(agent)));
            }
            case Event.AgentRestored(AgentProfile profile) -> fleet.restore(profile, now);
            case Event.AgentJoined(FromAgent.Hello hello) -> membership.join(hello, now);
            case Event.AgentSpoke(String name, List<FromAgent> messages) -> {
                Agent agent = fleet.find(name);
                if (agent != null && agent.connected()) {
                    fleet.heard(agent, now);
                    messages.forEach(message -> hear(agent, message, now));
                }
            }
            case Event.AgentDisconnected(String name) ->
                Optional.ofNullable(fleet.find(name)).ifPresent(fleet::disconnect);
            case Event.AgentDied(String name) ->
                membership.leave(fleet.get(name), true, "The agent " + name + " was killed.", now);
        }
    }

    private void hear(Agent agent, FromAgent message, long now) {
        switch (message) {
            case FromAgent.Started started ->
                withShare(agent, started.job(), share -> lifecycle.started(share, started));
            case FromAgent.Ended(long job, List<Attempt> attempts) ->
                withShare(agent, job, share -> {
                    dispatcher.measured(share.job(), attempts);
                    lifecycle.ended(share, attempts, now);
                });
            case FromAgent.Returned(long job, int[] tasks) ->
                withShare(agent, job, share -> lifecycle.returned(share, RoaringBitmap.bitmapOf(tasks)));
            case FromAgent.Goodbye _ ->
                membership.leave(agent, false, "The agent " + agent.name() + " was stopped.", now);
            case FromAgent.Chunk _, FromAgent.Hello _ -> {
                // Output goes straight to the store, and a link says hello only once.
            }
        }
    }

    private static void withShare(Agent agent, long job, Consumer<Share> action) {
        Share share = agent.share(job);
        if (share != null) {
            action.accept(share);
        }
    }

    public Decisions decide(long now) {
        membership.expireLeases(now);
        jobs.ringAlarms(now);
        jobs.touched().forEach(job -> lifecycle.catchUp(job, now));
        dispatcher.round(now);
        List<JobDelta> deltas = jobs.takeDeltas(now, fleet::running);
        for (JobDelta delta : deltas) {
            if (delta.archived()) {
                dispatcher.forget(delta.job());
            }
        }
        Decisions decisions = new Decisions(deltas, fleet.takeUnsaved(), List.copyOf(effects));
        effects.clear();
        return decisions;
    }

    public long nextAlarm() {
        return Math.min(jobs.nextAlarm(), fleet.nextLeaseCheck());
    }

    /** How to answer an agent's hello. Follow a welcome, and nothing else, with {@link Event.AgentJoined}. */
    public ToAgent answer(FromAgent.Hello hello) {
        return membership.answer(hello);
    }

    /** Empty if the job is not in memory: it has finished, or never was. */
    public Optional<JobView> job(long id) {
        return Optional.ofNullable(jobs.find(id)).map(job -> new JobView(job, fleet.shares(job)));
    }

    public Collection<Agent> agents() {
        return fleet.all();
    }

    /** Whether output of this attempt from this agent is to be kept. */
    public boolean holds(String agent, long job, int task, int attempt) {
        Agent holder = fleet.find(agent);
        Share share = holder == null ? null : holder.share(job);
        return share != null && share.holds(task, attempt);
    }

    /** Why a job would wait for ever on the agents that are here now. */
    public Optional<String> warning(JobTerms terms) {
        List<Resources> offers = fleet.all().stream()
                .filter(agent -> agent.member() && agent.profile().embeddedJob() == 0)
                .map(agent -> agent.profile().resources())
                .toList();
        if (terms.embedded() || offers.stream().anyMatch(offer -> offer.roomFor(terms.needs()) > 0)) {
            return Optional.empty();
        }
        return Optional.of(offers.stream()
                .max(Comparator.comparingLong(Resources::milliCpus))
                .map(largest -> "Each task needs " + terms.needs() + ", and no agent offers that; the largest has "
                        + largest + ". The job waits for one that does.")
                .orElse("No agent is connected. The job waits until one is: start it with 'dunlin agent'."));
    }
}
