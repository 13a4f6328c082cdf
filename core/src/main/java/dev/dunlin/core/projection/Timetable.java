package dev.dunlin.core.projection;

import dev.dunlin.api.Projection;
import dev.dunlin.core.job.Claim;
import dev.dunlin.core.job.Job;
import dev.dunlin.protocol.StepIds;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A survey of the queue, rehearsed with each kind of luck when that is first asked for. */
final class Timetable {
    final Survey survey;
    private final Map<Luck, Rehearsal> rehearsals = new EnumMap<>(Luck.class);

    Timetable(Survey survey) {
        this.survey = survey;
    }

    private Rehearsal with(Luck luck) {
        return rehearsals.computeIfAbsent(luck, _ -> new Rehearsal(survey, luck, true, this::lift).play());
    }

    private Rehearsal.@Nullable Lift lift(Batch batch) {
        Claim claim = batch.job.claim();
        return claim == null || claim.liftAtMillis() == Long.MAX_VALUE
                ? null
                : new Rehearsal.Lift(claim.position(), (double) (claim.liftAtMillis() - survey.now), false);
    }

    boolean covers(Collection<Job> parts) {
        return parts.stream().allMatch(part -> part.finished() || survey.batchOf(part) != null);
    }

    private Stream<Batch> batches(Collection<Job> parts) {
        return parts.stream().map(survey::batchOf).filter(Objects::nonNull);
    }

    /** Counted from the survey. */
    double finish(Collection<Job> parts, Luck luck) {
        return covers(parts)
                ? batches(parts).mapToDouble(with(luck)::finish).max().orElse(0)
                : RunTime.NEVER;
    }

    private double start(Collection<Job> parts, Luck luck) {
        return batches(parts).mapToDouble(with(luck)::start).min().orElse(RunTime.NEVER);
    }

    /** @param latest how late a promise lets the finish get, counted from the survey */
    Projection of(Collection<Job> parts, double latest) {
        Projection.Range finish = range(luck -> Math.min(finish(parts, luck), latest));
        return new Projection(
                parts.stream().anyMatch(Job::begun) ? null : range(luck -> Math.min(start(parts, luck), latest)),
                finish,
                finish == null ? whyUnknown(parts) : null,
                null,
                null);
    }

    /** Luck may change the order of events, so that the better kind does not always end sooner. */
    private Projection.@Nullable Range range(ToDoubleFunction<Luck> time) {
        double expected = time.applyAsDouble(Luck.USUAL);
        if (expected == RunTime.NEVER) {
            return null;
        }
        double latest = Math.max(expected, time.applyAsDouble(Luck.BAD));
        return new Projection.Range(
                moment(Math.min(expected, time.applyAsDouble(Luck.GOOD))),
                moment(expected),
                latest == RunTime.NEVER ? null : moment(latest));
    }

    private long moment(double time) {
        return moment(survey.now, time);
    }

    /** Millions of long tasks may end later than a clock can tell. */
    static long moment(long now, double time) {
        return now + Math.round(Math.min(time, 1e15));
    }

    @Nullable
    String hindrance(Collection<Job> parts) {
        return batches(parts)
                .map(batch -> batch.hindrance)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    String whyUnknown(Collection<Job> parts) {
        return batches(parts)
                .map(batch -> batch.hindrance != null
                        ? batch.hindrance
                        : batch.time.known() || batch.waiting() + batch.running == 0
                                ? null
                                : "No task like "
                                        + (StepIds.isStep(batch.job.id())
                                                ? "those of the step '"
                                                        + batch.job.links().step() + "'"
                                                : "its own")
                                        + " has finished yet, and there is no --estimate.")
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> !covers(parts) || with(Luck.USUAL).cutShort()
                        ? "The queue is too long to tell."
                        : "It waits for work that has no known end, or for hours that are long enough.");
    }
}
