package dev.dunlin.core.prediction;

import dev.dunlin.core.job.JobTerms;
import java.util.HashMap;
import java.util.Map;

/** Chooses which tasks to learn from, so that it costs next to nothing: in all but huge pools each that took a second, and a few others. */
final class Rationing {
    static final long LONG_MICROS = 1_000_000;

    private static final int KIND_BURST = 32;
    private static final int KIND_PER_SECOND = 5;
    private static final int POOL_BURST = 256;
    private static final int POOL_PER_SECOND = 50;
    private static final int LONG_BURST = 4096;
    private static final int LONG_PER_SECOND = 200;
    private static final int KINDS_REMEMBERED = 1024;

    /** Each long task pays for some quick ones, or a few long tasks would seem typical of a flood of quick ones. */
    private static final int PAID_BY_LONG = 4;

    private static final class Ration {
        final int burst;
        final int perSecond;
        double left;
        long atMillis;

        Ration(int burst, int perSecond) {
            this.burst = burst;
            this.perSecond = perSecond;
            left = burst;
        }

        void add(double more, long now) {
            left = Math.min(burst, left + more + (double) (now - atMillis) * perSecond / 1000);
            atMillis = now;
        }
    }

    private final Ration pool = new Ration(POOL_BURST, POOL_PER_SECOND);
    private final Ration ofLong = new Ration(LONG_BURST, LONG_PER_SECOND);
    private final Map<Kind, Ration> kinds = new HashMap<>();

    /** How many quick tasks of such a job may be learnt now. */
    int allowed(JobTerms terms, long now) {
        Ration own = of(terms);
        own.add(0, now);
        pool.add(0, now);
        return (int) Math.min(own.left, pool.left);
    }

    /** Whether a task that took a second or more may be. */
    boolean allowsLong(long now) {
        ofLong.add(0, now);
        return ofLong.left >= 1;
    }

    void learnt(JobTerms terms, long durationMicros, long now) {
        ofLong.add(durationMicros >= LONG_MICROS ? -1 : 0, now);
        int change = durationMicros >= LONG_MICROS ? PAID_BY_LONG : -1;
        of(terms).add(change, now);
        pool.add(change, now);
    }

    private Ration of(JobTerms terms) {
        if (kinds.size() > KINDS_REMEMBERED) {
            kinds.clear();
        }
        return kinds.computeIfAbsent(
                new Kind(terms.task().user(), terms.kind()), _ -> new Ration(KIND_BURST, KIND_PER_SECOND));
    }
}
