package dev.dunlin.core.dispatch;

import dev.dunlin.api.policy.Timing;
import dev.dunlin.core.prediction.Prediction;
import dev.dunlin.core.queue.Line;

/** Says which later work may have the room that a line waits for. The longer the line has waited, the more warily. */
final class Backfill {
    /** So many waiting tasks are worth the delay that a trial of one of them may cause. */
    private static final int TASKS_FOR_A_TRIAL = 10;

    /** Trials go on while there is this chance that one ends in time. */
    private static final double TRIAL_CHANCE = 0.15;

    /** Past its patience, the stake grows tenfold with each quarter of that which a line goes on waiting. */
    private static final double DECADES_PER_PATIENCE = 4;

    private final Waitlist waitlist;
    private final boolean learns;
    private final double band;

    /** Until the room is needed; 0 if that is unknown. */
    private final long gapMillis;

    /** How many tasks must gain for a prediction to be trusted. It has no bound, so wrong ones cannot starve the holder. */
    private final double stake;

    Backfill(Waitlist waitlist, Line holder, long untilMillis, long now) {
        this.waitlist = waitlist;
        learns = waitlist.lines().timing() == Timing.PREDICTIONS;
        band = holder.rank().band();
        gapMillis = untilMillis == Forecast.UNKNOWN ? 0 : untilMillis - now;
        double patiences =
                (double) holder.waitedMillis(now) / (double) waitlist.lines().patienceMillis();
        stake = learns && patiences > 1 ? Math.pow(10, DECADES_PER_PATIENCE * (patiences - 1)) : 1;
    }

    boolean allows(Line line) {
        Prediction prediction = line.prediction();
        if (!learns) {
            return fits(prediction.medianMillis());
        }
        // A line is empty when one of its grants is being moved.
        if (stake > 1 && (line.size() == 0 || waitlist.roughSlots(line) < stake)) {
            return fits(line.declaredMillis()) && fits(prediction.upperMillis());
        }
        if (line.size() == 0 || line.rank().band() < band) {
            return fits(prediction.upperMillis());
        }
        return fits(stake > 1 ? prediction.upperMillis() : prediction.medianMillis()) || deservesTrial(line);
    }

    private boolean fits(long millis) {
        return millis > 0 && millis <= gapMillis;
    }

    /** One task runs whatever its time, to show how long the many behind it take. */
    private boolean deservesTrial(Line line) {
        return line.size() >= TASKS_FOR_A_TRIAL
                && line.shape().running() == 0
                && (line.shape().idleSince(line.head().queuedAtMillis())
                        || fits((long) line.prediction().spread().quantile(TRIAL_CHANCE)));
    }
}
