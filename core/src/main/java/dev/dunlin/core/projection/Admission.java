package dev.dunlin.core.projection;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Moments;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Quote;
import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Rank;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A deadline must pass two tests. At its own place in the queue the job is expected to meet it, so that a deadline
 * buys no better place. And if promised work goes first, this job and all the earlier ones meet theirs with bad luck.
 */
final class Admission {
    /** A quoted deadline leaves this long to submit the job, and a part of the wait for predictions to shift. */
    private static final double GRACE_MILLIS = 10_000;

    private static final double GRACE_PART = 0.02;
    private static final double FARTHEST_MILLIS = 3650 * 86_400_000.0;
    private static final int MOST_TRIES = 6;

    /** @param needed counted from now: a deadline that is earlier fails for this reason */
    private record Obstacle(double needed, String why) {}

    private final Scene scene;
    private final Promises promises;
    private final Proposal proposal;
    private final Collection<Job> parts;
    private final long now;
    private final Map<Rank, Timetable> tables = new HashMap<>();
    private @Nullable Cover before;
    private @Nullable String never;

    Admission(Scene scene, Promises promises, Proposal proposal, long now) {
        this.scene = scene;
        this.promises = promises;
        this.proposal = proposal;
        this.now = now;
        parts = proposal.parts.values();
    }

    Projection projection() {
        return table(null).of(parts, RunTime.NEVER);
    }

    Quote quote(long deadlineMillis) {
        Projection projection = projection();
        Long earliest = earliest();
        return new Quote(
                projection,
                earliest,
                deadlineMillis == 0 ? never : refusal(deadlineMillis).orElse(null));
    }

    /** Null unless the pool as it is could not run the job at all. */
    @Nullable
    String hindrance() {
        return table(null).hindrance(parts);
    }

    boolean admits(long deadlineMillis) {
        return promises.claims().size() < Limits.PROMISES && deadlineMillis > now && obstacle(deadlineMillis) == null;
    }

    /** After a quote that has no earliest deadline. */
    @Nullable
    String whyNever() {
        return never;
    }

    /** The order may go by deadlines. */
    private Timetable table(@Nullable Claim claim) {
        parts.forEach(part -> part.setClaim(claim));
        Job first = parts.iterator().next();
        Shape shape = scene.matchmaker().shape(first);
        scene.fleet().reclassify();
        return tables.computeIfAbsent(
                scene.dispatcher().lines().rank(first, shape, now),
                _ -> new Timetable(Survey.ofQueue(scene, proposal, now)));
    }

    private @Nullable Obstacle obstacle(long deadlineMillis) {
        Claim claim = new Claim(Proposal.ID, deadlineMillis);
        Timetable table = table(claim);
        double atItsPlace = table.finish(parts, Luck.USUAL);
        if (atItsPlace == RunTime.NEVER) {
            return new Obstacle(atItsPlace, table.whyUnknown(parts));
        }
        Cover after = Cover.of(
                scene,
                Stream.concat(promises.claims().stream(), Stream.of(claim)).toList(),
                proposal,
                now);
        double finish = after.finish(claim);
        if (finish == RunTime.NEVER) {
            return new Obstacle(
                    finish,
                    "With bad luck it has no known end: it may not fit the agents' hours, or wait for tasks whose time is unknown.");
        }
        if (finish > after.due(claim)) {
            return new Obstacle(
                    Math.max(finish, atItsPlace), "With what runs and what is promised, the job may take longer.");
        }
        return after.claims.stream()
                .filter(other -> other != claim && !other.hopeless() && after.atRisk(other))
                .filter(other -> after.finish(other) > before().finish(other) + 1)
                .max(Comparator.comparingLong(Claim::deadlineMillis))
                .map(other -> new Obstacle(
                        other.deadlineMillis() > deadlineMillis
                                ? after.due(other)
                                : Math.max(2 * after.due(claim), after.finish(other)),
                        "It would take room that was promised to an earlier job."))
                .orElse(
                        atItsPlace > after.due(claim)
                                ? new Obstacle(atItsPlace, "Other work comes first, by priority or fair share.")
                                : null);
    }

    private Cover before() {
        if (before == null) {
            before = Cover.of(scene, promises.claims(), null, now);
        }
        return before;
    }

    /** A later deadline goes after other promises, and so may need more again. What it returns has passed the tests. */
    @Nullable
    Long earliest() {
        long last = promises.claims().stream()
                .mapToLong(Claim::deadlineMillis)
                .max()
                .orElse(now);
        long deadline = now;
        for (int tries = 0; tries < 2 * MOST_TRIES; tries++) {
            Obstacle obstacle = obstacle(deadline);
            if (obstacle == null) {
                return deadline;
            }
            if (obstacle.needed() > FARTHEST_MILLIS) {
                never = obstacle.needed() == RunTime.NEVER ? obstacle.why() : "The job would take too long.";
                return null;
            }
            long wait = (long) (obstacle.needed() * (1 + GRACE_PART) + GRACE_MILLIS);
            deadline = Math.ceilDiv(Math.max(now + wait, tries < MOST_TRIES ? 0 : last + 1), 1000) * 1000;
        }
        never = "The room that it needs is promised to earlier jobs.";
        return null;
    }

    Optional<String> refusal(long deadlineMillis) {
        String refused = "The deadline " + Moments.format(deadlineMillis) + " cannot be promised. ";
        if (promises.claims().size() >= Limits.PROMISES) {
            return Optional.of(refused + "A pool keeps at most " + Limits.PROMISES + " deadlines at once.");
        }
        Obstacle obstacle = deadlineMillis <= now ? new Obstacle(0, "It has passed.") : obstacle(deadlineMillis);
        if (obstacle == null) {
            return Optional.empty();
        }
        Long earliest = obstacle.needed() == RunTime.NEVER ? null : earliest();
        return Optional.of(refused
                + (earliest == null
                        ? requireNonNullElse(never, obstacle.why())
                        : obstacle.why() + " The earliest that can be is '" + Moments.format(earliest) + "', in "
                                + Moments.formatWait(earliest - now) + "."));
    }
}
