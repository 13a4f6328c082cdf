package dev.dunlin.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.Predictions;
import dev.dunlin.core.prediction.Scaling;
import dev.dunlin.core.sharing.Ledger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;

/**
 * Chooses the CPUs of the jobs that give a range. All tasks of a job have the same needs, so its count can change only
 * while no agent has any of them. Until then it follows the room in the pool.
 */
public final class CpuRanges {
    /** Of the jobs that wait, so many are looked at again when the room changes: those that have waited longest. */
    private static final int FOLLOWED = 8;

    /** Pairs of an agent and a count that are weighed for each millisecond that passes, which takes about a tenth of it. */
    private static final int LOOKS_PER_MILLI = 500;

    /** What a round may weigh beyond that. In a flood of jobs, the rest keep their fewest CPUs until their turn. */
    private static final int BURST_MILLIS = 200;

    /** Gives a job new terms. */
    public interface Update {
        void apply(Job job, JobTerms terms, long now);
    }

    /** What a count costs by itself. */
    private static final int LOOKS_PER_COUNT = 25;

    private final Jobs jobs;
    private final Fleet fleet;
    private final Matchmaker matchmaker;
    private final Ledger ledger;
    private final Predictions predictions;
    private final Update update;
    private final SequencedSet<Job> waiting = new LinkedHashSet<>();
    private double spentUntilMillis;
    private long alarmMillis = Long.MAX_VALUE;

    public CpuRanges(
            Jobs jobs, Fleet fleet, Matchmaker matchmaker, Ledger ledger, Predictions predictions, Update update) {
        this.jobs = jobs;
        this.fleet = fleet;
        this.matchmaker = matchmaker;
        this.ledger = ledger;
        this.predictions = predictions;
        this.update = update;
    }

    public long nextAlarm() {
        return alarmMillis;
    }

    /** Call it just before a round of dispatch. */
    public void review(long now) {
        if (waiting.isEmpty() && !jobs.touchedAny(job -> job.terms().cpuRange() != null)) {
            alarmMillis = Long.MAX_VALUE;
            return;
        }
        List<Job> touched = jobs.touched();
        boolean news = !touched.isEmpty() || fleet.anyChanged();
        if (!news && now < alarmMillis) {
            return;
        }
        SequencedSet<Job> due = new LinkedHashSet<>();
        for (Job job : touched) {
            if (job.terms().cpuRange() != null && waits(job)) {
                waiting.add(job);
                due.add(job);
            } else {
                waiting.remove(job);
            }
        }
        follow(due);
        // What starts in this round takes room that the others have counted on, so they get another look.
        alarmMillis = news ? now + 1 : Long.MAX_VALUE;
        spentUntilMillis = Math.max(spentUntilMillis, (double) now - BURST_MILLIS);
        for (Job job : due) {
            if (spentUntilMillis > (double) now) {
                alarmMillis = news ? (long) spentUntilMillis + BURST_MILLIS : alarmMillis;
                return;
            }
            choose(job, now);
        }
    }

    private static boolean waits(Job job) {
        return job.readyCount() > 0 && job.heldCount() == 0;
    }

    /** A job may have started since it was last touched. One that no agent could run has nothing to choose. */
    private void follow(SequencedSet<Job> due) {
        List<Job> first = new ArrayList<>();
        List<Job> passed = new ArrayList<>();
        for (var each = waiting.iterator(); each.hasNext() && first.size() < FOLLOWED && passed.size() < FOLLOWED; ) {
            Job job = each.next();
            if (!waits(job)) {
                each.remove();
            } else {
                (ledger.couldEverRun(shape(
                                        job,
                                        requireNonNull(job.terms().cpuRange()).min()))
                                ? first
                                : passed)
                        .add(job);
            }
        }
        passed.forEach(waiting::addLast);
        passed.forEach(due::addLast);
        first.reversed().forEach(due::addFirst);
    }

    private Shape shape(Job job, int cpus) {
        Shape shape = matchmaker.shape(job, job.terms().withCpus(cpus).demand());
        fleet.reclassify();
        return shape;
    }

    private void choose(Job job, long now) {
        JobTerms terms = job.terms();
        int nodes = terms.task().nodes();
        Shape current = matchmaker.shape(job);
        List<Agent> agents = fleet.all().stream()
                .filter(agent -> agent.working() && !current.aside().containsKey(agent.name()))
                .toList();
        Scaling scaling = predictions.scaling(predictions
                .work(job, job.tasks().ready().first())
                .withCpus((double) requireNonNull(terms.cpuRange()).min() * nodes));
        long tasks = job.counts(0).waiting();
        List<CpuChoice> choices = new ArrayList<>();
        for (int cpus : CpuChoice.counts(job, agents)) {
            long millis = Math.max(1, Math.round(scaling.millis().applyAsDouble((double) cpus * nodes)));
            Openings openings = new Openings(shape(job, cpus), millis, now);
            agents.forEach(openings::add);
            choices.add(new CpuChoice(cpus, openings.run(tasks, mostAtOnce(terms, current))));
        }
        spentUntilMillis += (double) choices.size() * (agents.size() + LOOKS_PER_COUNT) / LOOKS_PER_MILLI;
        CpuChoice best = CpuChoice.best(choices, scaling, tasks, nodes);
        if (best.cpus() != terms.task().needs().cpus()) {
            update.apply(job, terms.withCpus(best.cpus()), now);
            alarmMillis = now + 1;
        } else if (best.outcome().startMillis() > 0) {
            // If the room has not come by then, it is no longer worth waiting for.
            alarmMillis = Math.min(alarmMillis, now + best.outcome().startMillis() + 1);
        }
    }

    private long mostAtOnce(JobTerms terms, Shape shape) {
        int nodes = terms.task().nodes();
        long most = terms.maxRunning() == 0 ? Long.MAX_VALUE : terms.maxRunning();
        int ofUser = ledger.account(terms.task().user()).allowance().maxRunning();
        most = ofUser == 0 ? most : Math.min(most, ofUser / nodes);
        for (Map.Entry<String, Long> need : shape.poolNeeds().entrySet()) {
            most = Math.min(most, ledger.amount(need.getKey()) / (need.getValue() * nodes));
        }
        return most;
    }
}
