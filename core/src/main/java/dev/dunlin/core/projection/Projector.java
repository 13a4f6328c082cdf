package dev.dunlin.core.projection;

import dev.dunlin.api.Options;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Quote;
import dev.dunlin.api.Tariff;
import dev.dunlin.core.contracts.Offer;
import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers when a job will finish, and whether a deadline can be promised. It works only when it is asked. */
public final class Projector {
    private final Scene scene;
    private final Promises promises;
    private @Nullable Timetable latest;

    public Projector(Scene scene, Promises promises) {
        this.scene = scene;
        this.promises = promises;
    }

    /** Without the state of a deadline that is no longer open. */
    public Projection project(long job, long now) {
        Collection<Job> parts = scene.workflows().parts(job);
        if (parts.stream().allMatch(Job::finished)) {
            return Projection.NONE;
        }
        Timetable table = timetable(parts, now);
        Claim claim = promises.claimOf(job);
        if (claim == null) {
            return table.of(parts, RunTime.NEVER);
        }
        boolean atRisk = promises.atRisk(claim);
        return table.of(parts, atRisk ? RunTime.NEVER : (double) (claim.deadlineMillis() - table.survey.now))
                .withPromise(claim.deadlineMillis(), atRisk ? Projection.Promise.AT_RISK : Projection.Promise.ON_TRACK);
    }

    /** One that was dear to make is kept for longer, so that questions cannot crowd out dispatch. */
    private Timetable timetable(Collection<Job> parts, long now) {
        Timetable table = latest;
        if (table == null
                || now - table.survey.now >= table.survey.restMillis() / (table.covers(parts) ? 1 : 8)
                || table.survey.cheap()) {
            table = new Timetable(Survey.ofQueue(scene, null, now));
            latest = table;
        }
        return table;
    }

    /** Lets go of the jobs that an old answer holds on to. */
    public void tidy(long now) {
        if (latest != null && now - latest.survey.now >= latest.survey.restMillis()) {
            latest = null;
        }
    }

    /** @param deadlineMillis 0 for none */
    public Quote quote(Proposal proposal, long deadlineMillis, long now) {
        return scene.predictions()
                .supposing(
                        proposal.descriptions,
                        () -> new Admission(scene, promises, proposal, now).quote(deadlineMillis));
    }

    /** What the pool would do for all or part of a job with these options. */
    public Offer offer(Proposal proposal, Options options, Tariff tariff, long now) {
        return scene.predictions()
                .supposing(
                        proposal.descriptions,
                        () -> new Bidding(scene, promises, proposal, now).offer(options, tariff));
    }

    /** As a {@link #quote} without a deadline, and without the search for the earliest. */
    public Projection foresee(Proposal proposal, long now) {
        return scene.predictions()
                .supposing(proposal.descriptions, () -> new Admission(scene, promises, proposal, now).projection());
    }

    /** Why the deadline cannot be promised, with the earliest that can. */
    public Optional<String> refusal(Proposal proposal, long deadlineMillis, long now) {
        return scene.predictions()
                .supposing(
                        proposal.descriptions,
                        () -> new Admission(scene, promises, proposal, now).refusal(deadlineMillis));
    }
}
