package dev.dunlin.core.prediction;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.policy.Timing;
import dev.dunlin.core.job.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The run times that dispatch plans with, under the policy's {@link Timing}. */
public final class Expectations {
    /** An end that comes early costs a reservation nothing, but one that comes late has kept room idle. */
    private static final double END_LEVEL = 0.85;

    /** Each correction moves an end by at least this factor, so that there are few. */
    private static final double LEAST_CORRECTION = 1.2;

    /** Dispatch is not worth a round for less. */
    private static final long SOONEST_CORRECTION_MILLIS = 1000;

    private static final class Past {
        long endings;
        long lastMicros;
        long beforeLastMicros;
    }

    final Predictions predictions;
    private final Map<String, Past> users = new HashMap<>();
    private Timing timing = Timing.PREDICTIONS;
    private long longestMillis;

    public Expectations(Predictions predictions) {
        this.predictions = predictions;
    }

    public Timing timing() {
        return timing;
    }

    public void use(Timing chosen) {
        timing = chosen;
    }

    public void ended(Job job, List<Attempt> attempts) {
        Past past = past(job);
        for (Attempt attempt : attempts) {
            if (attempt.cause() == null) {
                past.endings++;
                past.beforeLastMicros = past.endings == 1 ? attempt.durationMicros() : past.lastMicros;
                past.lastMicros = attempt.durationMicros();
                longestMillis = Math.max(longestMillis, attempt.durationMicros() / 1000);
            }
        }
    }

    private Past past(Job job) {
        return users.computeIfAbsent(job.terms().task().user(), _ -> new Past());
    }

    /** The longest run that this core has seen. */
    public long longestMillis() {
        return longestMillis;
    }

    /** Changes whenever {@link #of} may have. */
    public long version(Job job) {
        return timing == Timing.PREDICTIONS ? past(job).endings : 0;
    }

    /** The first answer for a job stays with it, as what was foreseen on its arrival. */
    public Prediction of(Job job) {
        Prediction prediction = switch (timing) {
            case ESTIMATES -> Prediction.declared(job.terms().expectedMillis());
            case LAST_TWO -> lastTwo(job);
            case PREDICTIONS -> predictions.of(job);
        };
        job.foresee(prediction.medianMillis(), prediction.upperMillis());
        return prediction;
    }

    private Prediction lastTwo(Job job) {
        long declared = job.terms().expectedMillis();
        Past past = past(job);
        if (past.endings == 0 && job.foreseenMillis() == 0) {
            return Prediction.declared(declared);
        }
        long mean = Math.max(1, (past.lastMicros + past.beforeLastMicros) / 2000);
        long millis = job.foreseenMillis() > 0 ? job.foreseenMillis() : declared > 0 ? Math.min(mean, declared) : mean;
        return new Prediction(millis, Math.max(millis, declared), "last two", Spread.exactly((double) millis));
    }

    /** How long after its start a task is expected to end; 0 if that is unknown. */
    public static long untilEnd(Prediction prediction) {
        return (long) Math.ceil(prediction.spread().quantile(END_LEVEL));
    }

    /** The same for one that has outlasted that. */
    public long untilEnd(Job job, long elapsedMillis) {
        double least = Math.max(
                LEAST_CORRECTION * (double) elapsedMillis, (double) (elapsedMillis + SOONEST_CORRECTION_MILLIS));
        double millis = of(job).spread().quantileAbove(END_LEVEL, least);
        long declared = job.terms().expectedMillis();
        return !Double.isNaN(millis) ? (long) Math.ceil(millis) : declared > elapsedMillis ? declared : 0;
    }
}
